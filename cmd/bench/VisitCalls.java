import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Visits every call in a folder of jars with ASM, stores nothing, and prints the numbers of classes and calls. */
public class VisitCalls {
    private static int classes;
    private static int calls;

    private static final MethodVisitor CODE = new MethodVisitor(Opcodes.ASM9) {
        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            calls++;
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            calls++;
        }
    };

    private static final ClassVisitor METHODS = new ClassVisitor(Opcodes.ASM9) {
        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
            return CODE;
        }
    };

    public static void main(String[] args) throws IOException {
        try (var jars = Files.newDirectoryStream(Path.of(args[0]), "*.jar")) {
            for (Path path : jars) {
                try (var jar = new ZipFile(path.toFile())) {
                    for (ZipEntry entry : jar.stream().toList()) {
                        if (holdsCode(entry)) {
                            visit(entry, jar.getInputStream(entry).readNBytes((int) entry.getSize()));
                        }
                    }
                }
            }
        }
        System.out.println(classes + " " + calls);
    }

    private static boolean holdsCode(ZipEntry entry) {
        return entry.getName().endsWith(".class") || entry.getName().endsWith(".jar");
    }

    private static void visit(ZipEntry entry, byte[] data) throws IOException {
        if (entry.getName().endsWith(".class")) {
            classes++;
            new ClassReader(data).accept(METHODS, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return;
        }
        try (var nested = new ZipInputStream(new ByteArrayInputStream(data))) {
            for (ZipEntry inner; (inner = nested.getNextEntry()) != null; ) {
                if (holdsCode(inner)) {
                    visit(inner, nested.readAllBytes());
                }
            }
        }
    }
}
