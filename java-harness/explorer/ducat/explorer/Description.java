package ducat.explorer;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;

/** Tells ducat what a class is and what can be called on it. */
final class Description {
    private static final int CONSTRUCTOR = 0, STATIC = 1, INSTANCE = 2, CONSTANT = 3, INJECTION = 4;

    private final Wire wire;
    private final Members members;

    Description(Wire wire, Members members) {
        this.wire = wire;
        this.members = members;
    }

    /** The answer starts with why the class cannot be loaded, which is empty if it can. */
    void write(String name) throws IOException {
        try {
            wire.writeText(null);
            write(members.type(name));
        } catch (ClassNotFoundException | LinkageError | RuntimeException problem) {
            wire.takeBack();
            wire.writeText(problem.toString());
        }
    }

    private void write(Class<?> type) throws IOException {
        int modifiers = type.getModifiers();
        boolean isInner = type.getEnclosingClass() != null && !Modifier.isStatic(modifiers);
        wire.writeText(type.getCanonicalName());
        writeFlags(members.isAccessible(type), Modifier.isPublic(modifiers), Members.isJdk(type), type.isEnum(), type.isInterface(),
            type.isAnnotationPresent(Deprecated.class), Modifier.isAbstract(modifiers) || isInner, type.getTypeParameters().length > 0,
            Modifier.isFinal(modifiers), Arrays.stream(type.getAnnotations()).anyMatch(it -> it.annotationType().getName().equals("kotlin.Metadata")));
        wire.writeTypes(Members.lineage(type));
        Generics generics = new Generics(type);
        Method function = members.functionOf(type);
        wire.out.writeBoolean(function != null);
        if (function != null) {
            wire.out.writeInt(function.getParameterCount());
            wire.writeText(generics.erase(function.getGenericReturnType()).getTypeName());
        }
        List<Member> all = members.of(type);
        wire.out.writeInt(all.size());
        for (Member member : all) {
            write(member, generics);
        }
    }

    private void write(Member member, Generics generics) throws IOException {
        Class<?> declaring = member.getDeclaringClass();
        boolean isConstructor = member instanceof Constructor, isStatic = Modifier.isStatic(member.getModifiers());
        Executable code = member instanceof Field ? null : (Executable) member;
        Class<?> result = isConstructor ? declaring : code == null ? ((Field) member).getType() : ((Method) member).getReturnType();
        wire.out.writeByte(isConstructor ? CONSTRUCTOR : code == null ? (isStatic ? CONSTANT : INJECTION) : isStatic ? STATIC : INSTANCE);
        wire.writeText(isConstructor ? "<init>" : member.getName());
        wire.writeText(code == null ? null
            : MethodType.methodType(isConstructor ? void.class : result, code.getParameterTypes()).toMethodDescriptorString());
        wire.writeText(declaring.getTypeName());
        Type declaredResult = member instanceof Method ? ((Method) member).getGenericReturnType() : result;
        Type[] parameters = code != null ? Generics.declaredParameters(code)
            : isStatic ? new Type[0] : new Type[] {((Field) member).getGenericType()};
        boolean suspends = Coroutines.suspends(member);
        if (suspends) {
            Type continuation = parameters[parameters.length - 1];
            parameters = Arrays.copyOf(parameters, parameters.length - 1);
            // The JVM may have a value class in its box or out of it, and a type variable may stand for anything.
            Class<?> given = continuation instanceof ParameterizedType && !member.getName().contains("-")
                ? generics.arguments(continuation).get(0) : Object.class;
            declaredResult = result = given.getName().equals("kotlin.Unit") ? void.class : members.isAccessible(given) ? given : Object.class;
        }
        wire.writeText(result.getTypeName());
        wire.writeText(generics.erase(declaredResult).getTypeName());
        wire.writeTypes(generics.arguments(declaredResult));
        writeFlags(members.isAccessible(member.getModifiers(), declaring), Modifier.isPublic(member.getModifiers()),
            member instanceof Method && Members.isOfObject((Method) member), code != null && code.isVarArgs(),
            ((AnnotatedElement) member).isAnnotationPresent(Deprecated.class), suspends);
        wire.writeText(code == null ? null : thrownBy(code));
        wire.out.writeInt(parameters.length);
        for (Type parameter : parameters) {
            wire.writeText(generics.erase(parameter).getTypeName());
            wire.writeTypes(generics.arguments(parameter));
        }
    }

    /** What a caller has to declare, or null. */
    private static String thrownBy(Executable code) {
        String widest = null;
        for (Class<?> type : code.getExceptionTypes()) {
            if (!Exception.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type)) {
                return "Throwable";
            }
            widest = RuntimeException.class.isAssignableFrom(type) || Error.class.isAssignableFrom(type) ? widest : "Exception";
        }
        return widest;
    }

    private void writeFlags(boolean... flags) throws IOException {
        for (boolean flag : flags) {
            wire.out.writeBoolean(flag);
        }
    }
}
