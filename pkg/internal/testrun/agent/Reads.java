package jatlas.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Sees the project's resources and sources being opened. It knows them by their last names, since a build copies and packs them. */
final class Reads implements ClassFileTransformer, Opcodes {
    /** By class of the JDK: its methods that open a file, each with the slot of what names the file. */
    private static final Map<String, List<String>> OPENERS = new HashMap<>();

    static {
        OPENERS.put("java/io/FileInputStream", Arrays.asList("open 1"));
        OPENERS.put("java/io/RandomAccessFile", Arrays.asList("open 1"));
        OPENERS.put("java/io/File", Arrays.asList("length 0"));
        OPENERS.put("java/nio/file/Files", Arrays.asList("newInputStream 0", "newByteChannel 0", "copy 0", "size 0"));
        OPENERS.put("java/nio/channels/FileChannel", Arrays.asList("open 0"));
        OPENERS.put("java/nio/channels/AsynchronousFileChannel", Arrays.asList("open 0"));
        OPENERS.put("java/util/zip/ZipFile", Arrays.asList("getInputStream 1"));
    }

    /** These classes keep nothing of what they read. */
    private static final Pattern FORGETFUL = Pattern.compile(
        "(jatlas\\.agent|java\\.(io|nio|net|lang|security|util\\.(zip|jar|stream|Scanner))|sun\\.(nio|net|misc)|jdk\\.internal\\.(loader|module))\\b");

    private final Recorder recorder;
    private final Set<String> names;
    private final Predicate<String> isOwn;

    Reads(Recorder recorder, Set<String> names, Predicate<String> isOwn) {
        this.recorder = recorder;
        this.names = names;
        this.isOwn = isOwn;
    }

    void watch(Instrumentation instrumentation) {
        if (names.isEmpty()) {
            return;
        }
        try {
            Class<?>[] classes = new Class<?>[OPENERS.size()];
            int count = 0;
            for (String name : OPENERS.keySet()) {
                classes[count++] = Class.forName(name.replace('/', '.'));
            }
            instrumentation.addTransformer(this, true);
            instrumentation.retransformClasses(classes);
        } catch (ClassNotFoundException | UnmodifiableClassException | RuntimeException | LinkageError e) {
            giveUp();
        }
    }

    private void giveUp() {
        for (String name : names) {
            recorder.probe("k", "", name);
        }
    }

    /** A library that reads a file may keep it for later tests, which then show no read. */
    void opened(String path) {
        String name = path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
        if (!names.contains(name)) {
            return;
        }
        String kind = "k";
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (!FORGETFUL.matcher(frame.getClassName()).lookingAt()) {
                kind = isOwn.test(frame.getClassName().replace('.', '/')) ? "f" : "k";
                break;
            }
        }
        Probes.hit(recorder.probe(kind, "", name));
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        List<String> openers = OPENERS.get(owner);
        if (openers == null) {
            return null;
        }
        try {
            ClassReader reader = new ClassReader(bytes);
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new ClassVisitor(ASM9, writer) {
                @Override
                public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
                    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
                    int slot = openers.contains(name + " 0") ? 0 : openers.contains(name + " 1") ? 1 : -1;
                    return slot < 0 || descriptor.startsWith("(Ljava/io/InputStream;") ? next : new Rewriter.Hook(next, Probes.OPEN, slot);
                }
            }, 0);
            return writer.toByteArray();
        } catch (RuntimeException | LinkageError e) {
            giveUp();
            return null;
        }
    }
}
