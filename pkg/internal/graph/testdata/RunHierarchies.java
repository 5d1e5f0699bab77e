import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the classes that a file describes, and prints what each call site runs on each concrete receiver. Every
 * method returns the name of its class. Writing bytecode allows hierarchies that only separate compilation can give.
 *
 * <pre>
 * type NAME ACCESS SUPER INTERFACE...
 * method NAME ACCESS
 * site CLASS RECEIVER METHOD OPCODE
 * </pre>
 */
public class RunHierarchies {
    static final String RETURNS_NAME = "()Ljava/lang/String;";

    public static void main(String[] args) throws Exception {
        Path out = Path.of(args[1]);
        List<String> concrete = new ArrayList<>();
        List<String[]> sites = new ArrayList<>();
        ClassWriter writer = null;
        String name = null;
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] words = line.split(" ");
            if (words[0].equals("method")) {
                method(writer, name, words[1], Integer.parseInt(words[2]));
                continue;
            }
            save(out, name, writer);
            name = words[1];
            writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            if (words[0].equals("site")) {
                site(writer, words);
                sites.add(words);
            } else if (type(writer, words)) {
                concrete.add(name);
            }
        }
        save(out, name, writer);

        ClassLoader loader = new URLClassLoader(new URL[] {out.toUri().toURL()});
        for (String[] site : sites) {
            Class<?> receiver = loader.loadClass(site[2].replace('/', '.'));
            Method call = loader.loadClass(site[1].replace('/', '.')).getMethod("call", receiver);
            String family = site[1].substring(0, site[1].indexOf('/') + 1);
            for (String each : concrete) {
                Class<?> type = each.startsWith(family) ? loader.loadClass(each.replace('/', '.')) : void.class;
                if (receiver.isAssignableFrom(type)) {
                    System.out.println(site[1] + " " + run(call, type));
                }
            }
        }
    }

    static Object run(Method call, Class<?> type) throws Exception {
        try {
            return call.invoke(null, type.getConstructor().newInstance());
        } catch (InvocationTargetException thrown) {
            return "!" + thrown.getCause().getClass().getSimpleName();
        }
    }

    static boolean type(ClassWriter writer, String[] words) {
        int access = Integer.parseInt(words[2]);
        writer.visit(V11, access, words[1], null, words[3], Arrays.copyOfRange(words, 4, words.length));
        if ((access & ACC_INTERFACE) == 0) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, words[3], "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }
        return (access & ACC_ABSTRACT) == 0;
    }

    static void method(ClassWriter writer, String owner, String name, int access) {
        MethodVisitor code = writer.visitMethod(access, name, RETURNS_NAME, null, null);
        if ((access & ACC_ABSTRACT) == 0) {
            code.visitLdcInsn(owner);
            code.visitInsn(ARETURN);
            code.visitMaxs(0, 0);
        }
    }

    static void site(ClassWriter writer, String[] words) {
        int opcode = Integer.parseInt(words[4]);
        writer.visit(V11, ACC_PUBLIC, words[1], null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "call", "(L" + words[2] + ";)Ljava/lang/String;", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(opcode, words[2], words[3], RETURNS_NAME, opcode == INVOKEINTERFACE);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
    }

    static void save(Path out, String name, ClassWriter writer) throws Exception {
        if (writer != null) {
            Path file = out.resolve(name + ".class");
            Files.createDirectories(file.getParent());
            Files.write(file, writer.toByteArray());
        }
    }
}
