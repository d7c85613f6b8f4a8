package generator.logging;

import generator.Dice;

/** Kotlin: its functions with default arguments, inline and suspend, its lambdas and its loops over ranges. */
final class KotlinGrammar extends Grammar {
    private String inlineFunction;
    private String suspendFunction;
    private boolean isInInlineFunction;

    KotlinGrammar(Dice dice) {
        super(dice);
    }

    @Override
    String extension() {
        return "kt";
    }

    @Override
    void program(Code packageName) {
        out.text("@file:JvmName(\"Program\")");
        out.text("package #", packageName);
        out.text("import runtime.*");
        out.text("import support.*");
        entry(scope -> {});
        dice.runOne(this::withDefaults, this::inline, this::suspending);
    }

    @Override
    String functionHeader() {
        return "fun #(#: Int, #: Int): Int";
    }

    @Override
    String declarator(String type, Variable variable) {
        return (variable.isAssignable ? "var " : "val ") + variable.name + ": " + (type.equals("int") ? "Int" : type);
    }

    @Override
    void beginCatch(String name) {
        out.reopen("catch (#: IllegalStateException)", name);
    }

    @Override
    String conditionalExpression() {
        return "if (#) # else #";
    }

    /** In a suspend function, kotlinc drops the reads that only feed an unused variable. */
    @Override
    Variable declare(String type, Variable variable, Code value) {
        super.declare(type, variable, value);
        if (type.equals("int")) {
            note(values.read(variable));
        }
        return variable;
    }

    @Override
    Code number(Scope scope) {
        if (scope.maySuspend && dice.percent(40)) {
            return Code.of("# + pause(#)", values.read(scope), values.read(scope));
        }
        if (dice.percent(8)) {
            return Code.of("(# ?: #)", values.present(Code.of("Input.numberOrNull(#)", values.read(scope))), values.read(scope));
        }
        return super.number(scope);
    }

    @Override
    void ownStatement(Scope scope) {
        KotlinChoices choices = new KotlinChoices(this);
        dice.runOne(
                () -> choices.when(scope),
                () -> choices.when(scope),
                () -> choices.nullable(scope),
                () -> choices.nullable(scope),
                () -> forLoop(scope),
                () -> forLoop(scope),
                () -> libraryLambda(scope),
                () -> lambda(scope));
    }

    private void withDefaults() {
        String name = newName("defaults");
        int first = out.line();
        Scope scope = new Scope();
        scope.mayReturn = true;
        Variable required = Variable.fixed(newName("p"), Variable.ENTRY);
        Variable optional = Variable.fixed(newName("p"), Variable.ENTRY);
        out.text("fun #(", name);
        out.text("    #: Int,", required.name);
        out.text("    #: Int = #,", optional.name, numberOnItsLine(scope.with(required)));
        out.open("): Int");
        finishFunction(scope.with(optional), first);
        values.calls.add(name + "(#, #)");
        values.calls.add(name + "(# + #)");
        entry(caller -> note(Code.of(name + "(#) + " + name + "(#, 1)", values.read(caller), values.read(caller))));
    }

    private void inline() {
        String name = newName("inlined");
        int first = out.line();
        Scope scope = parameters();
        out.open("inline fun #(#: Int, #: Int, block: (Int) -> Int): Int", name, scope.variables.get(0).name, scope.variables.get(1).name);
        values.calls.add("block(# + #)");
        note(Code.of("block(#)", values.read(scope)));
        isInInlineFunction = true;
        finishFunction(scope, first);
        isInInlineFunction = false;
        values.calls.remove("block(# + #)");
        inlineFunction = name;
        entry(caller -> {
            caller.with(declare("int", Variable.assignable(newName("v")), values.arithmetic(caller)));
            callInline(caller);
        });
    }

    private void callInline(Scope scope) {
        inlineLambda(scope, Code.of("#(#, #)", inlineFunction, values.read(scope), values.arithmetic(scope)), "");
    }

    private void suspending() {
        String name = newName("waits");
        int first = out.line();
        Scope scope = parameters();
        scope.maySuspend = true;
        out.open("suspend " + functionHeader(), name, scope.variables.get(0).name, scope.variables.get(1).name);
        finishFunction(scope, first);
        suspendFunction = name;
        entry(this::suspendLambda);
    }

    private void suspendLambda(Scope scope) {
        Scope body = closure(scope);
        body.maySuspend = true;
        out.beginLambda("", "complete");
        closureBlock(body);
        out.statement("#(#, #)", suspendFunction, values.read(body), number(body));
        out.close();
    }

    private void forLoop(Scope scope) {
        Variable element = Variable.fixed(newName("n"), out.line());
        String template = dice.pick("0 until Input.few(#)", "1..Input.few(#)", "Input.few(#) downTo 1",
                "1..Input.few(#) step 2", "Input.numbers(#)", "Input.list(#)");
        out.begin("for (# in #)", element.name, values.each(Code.of(template, values.read(scope))));
        body(scope.loopBody().with(element));
    }

    private void libraryLambda(Scope scope) {
        if (inlineFunction != null && dice.percent(50)) {
            callInline(scope);
        } else {
            String call = dice.pick("repeat(Input.few(#))", "Input.numbers(#).forEach", "Input.list(#).map", "Input.few(#).let");
            // It has no lines of its own, so its loop is the caller's.
            if (call.startsWith("repeat")) {
                out.uncounted();
            }
            inlineLambda(scope, Code.of(call, values.read(scope)), ".toString().length");
        }
    }

    /**
     * Its body is part of the function around it, so it may assign that function's variables and return from it. The
     * call's value is used, since kotlinc would otherwise delete the last test of an inline function's copy.
     */
    private void inlineLambda(Scope scope, Code call, String toNumber) {
        Variable parameter = Variable.fixed(newName("n"), out.line());
        out.beginLambda(parameter.name + " ->", "Input.note(#", call);
        Scope body = scope.withoutLoop().with(parameter);
        block(body);
        out.statement("Input.few(#)", values.read(body));
        out.close("#)", toNumber);
    }

    private void lambda(Scope scope) {
        // It could not call the inline function's own lambda.
        if (isInInlineFunction) {
            libraryLambda(scope);
        } else if (suspendFunction != null && dice.percent(50)) {
            suspendLambda(scope);
        } else {
            Variable parameter = Variable.fixed(newName("p"), Variable.ENTRY);
            Scope body = closure(scope).with(parameter);
            out.beginLambda(parameter.name + " ->", "Input.repeat");
            closureBlock(body);
            out.statement("#", values.arithmetic(body));
            out.close();
        }
    }
}
