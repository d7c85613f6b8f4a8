import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.Consumer;
import org.objectweb.asm.Attribute;
import org.objectweb.asm.ByteVector;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes legal classes that javac never would. Each has {@code int f(int)}, and a {@code main} that prints
 * {@code f(0)} and {@code f(1)}.
 */
public final class Craft implements Opcodes {
    private static final String DEEP_ARRAY = "[[[[[[[[[[I";

    private Craft() {}

    public static void main(String[] arguments) throws IOException {
        String folder = arguments[0];
        write(folder, "WideOverParameter", V1_8, Craft::wideOverParameter, owner -> {});
        write(folder, "OddFrames", V1_8, Craft::oddFrames, owner -> {});
        write(folder, "Leftovers", V1_8, Craft::leftovers, owner -> {});
        write(folder, "Subroutine", V1_4, Craft::subroutine, owner -> {});
        write(folder, "BrokenTable", V1_8, Craft::brokenTable, owner -> {});
        write(folder, "FullPool", V1_8, Craft::leftovers, Craft::fillPool);
        write(folder, "Escapes", V1_8, Craft::leftovers, Craft::addHostileName);
    }

    /** A long takes the parameter's slot and the one after it. */
    private static void wideOverParameter(MethodVisitor code) {
        Label join = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(LCONST_0);
        code.visitVarInsn(LSTORE, 1);
        code.visitJumpInsn(IFEQ, join);
        code.visitInsn(LCONST_1);
        code.visitVarInsn(LSTORE, 1);
        code.visitLabel(join);
        frame(code, TOP, LONG);
        code.visitVarInsn(LLOAD, 1);
        code.visitInsn(L2I);
        code.visitInsn(IRETURN);
    }

    /** A frame at offset 0, frames without {@code this}, and an array of ten dimensions. */
    private static void oddFrames(MethodVisitor code) {
        Label start = new Label();
        Label end = new Label();
        code.visitLabel(start);
        frame(code, TOP, INTEGER);
        code.visitInsn(ICONST_0);
        code.visitMultiANewArrayInsn(DEEP_ARRAY, 1);
        code.visitVarInsn(ASTORE, 0);
        code.visitVarInsn(ILOAD, 1);
        code.visitJumpInsn(IFEQ, end);
        code.visitIincInsn(1, -1);
        code.visitJumpInsn(GOTO, start);
        code.visitLabel(end);
        frame(code, DEEP_ARRAY);
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(ARRAYLENGTH);
        code.visitInsn(IRETURN);
    }

    /** Returns with a full stack, and has code that nothing reaches. */
    private static void leftovers(MethodVisitor code) {
        code.visitInsn(LCONST_1);
        code.visitInsn(LCONST_1);
        code.visitInsn(ICONST_1);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);
        frame(code, TOP, INTEGER);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);
    }

    private static void subroutine(MethodVisitor code) {
        Label shared = new Label();
        code.visitJumpInsn(JSR, shared);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);
        code.visitLabel(shared);
        code.visitVarInsn(ASTORE, 2);
        code.visitVarInsn(RET, 2);
    }

    /** A type annotation table that is cut short, which the JVM does not read. */
    private static void brokenTable(MethodVisitor code) {
        leftovers(code);
        code.visitAttribute(new Attribute("RuntimeInvisibleTypeAnnotations") {
            @Override
            public boolean isCodeAttribute() {
                return true;
            }

            @Override
            protected ByteVector write(ClassWriter owner, byte[] bytes, int length, int stack, int locals) {
                return new ByteVector().putShort(7).putByte(0x40);
            }
        });
    }

    private static void fillPool(ClassWriter owner) {
        owner.newUTF8("Code");
        owner.newUTF8("StackMapTable");
        int filler = 0;
        while (owner.newConst(filler) < 65_533) {
            filler++;
        }
    }

    private static void addHostileName(ClassWriter owner) {
        MethodVisitor code = owner.visitMethod(ACC_PUBLIC, "\u001b]0\u0007\"\n\u0000\ud800", "(I)I", null, null);
        leftovers(code);
        code.visitMaxs(6, 2);
    }

    private static void frame(MethodVisitor code, Object... locals) {
        code.visitFrame(F_FULL, locals.length, locals, 0, null);
    }

    private static void write(
            String folder, String name, int version, Consumer<MethodVisitor> body, Consumer<ClassWriter> finish)
            throws IOException {
        ClassWriter owner = new ClassWriter(0);
        owner.visit(version, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor constructor = owner.visitMethod(ACC_PRIVATE, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(1, 1);

        MethodVisitor function = owner.visitMethod(ACC_PUBLIC, "f", "(I)I", null, null);
        body.accept(function);
        function.visitMaxs(6, 3);

        MethodVisitor main = owner.visitMethod(ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", null, null);
        for (int argument = 0; argument < 2; argument++) {
            main.visitFieldInsn(GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
            main.visitTypeInsn(NEW, name);
            main.visitInsn(DUP);
            main.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
            main.visitInsn(ICONST_0 + argument);
            main.visitMethodInsn(INVOKEVIRTUAL, name, "f", "(I)I", false);
            main.visitMethodInsn(INVOKEVIRTUAL, "java/io/PrintStream", "println", "(I)V", false);
        }
        main.visitInsn(RETURN);
        main.visitMaxs(3, 1);
        finish.accept(owner);
        Files.write(Paths.get(folder, name + ".class"), owner.toByteArray());
    }
}
