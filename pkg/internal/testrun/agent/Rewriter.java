package jatlas.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts probes in the project's classes, and events in JUnit's and TestNG's. It adds no member. */
final class Rewriter implements ClassFileTransformer, Opcodes {
    private static final String PLATFORM = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
    private static final String NOTIFIER = "org/junit/runner/notification/RunNotifier";
    private static final String RUNNER = "org/junit/runners/ParentRunner";
    private static final String INVOKER = "org/testng/internal/invokers/MethodInvocationHelper";
    private static final String OLD_INVOKER = "org/testng/internal/MethodInvocationHelper";
    private static final List<String> HOOKED = Arrays.asList(PLATFORM, NOTIFIER, RUNNER, INVOKER, OLD_INVOKER);

    private final Recorder recorder;
    /** The project's classes, each up to its first dollar sign. */
    private final Set<String> classes;

    Rewriter(Recorder recorder, Set<String> classes) {
        this.recorder = recorder;
        this.classes = classes;
    }

    boolean isOwn(String name) {
        int dollar = name.indexOf('$');
        return classes.contains(dollar < 0 ? name : name.substring(0, dollar));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        try {
            if (loader == null || loader == Rewriter.class.getClassLoader()) {
                return null;
            }
            String known = name != null ? name : new ClassReader(bytes).getClassName();
            boolean own = isOwn(known);
            if (!own && !HOOKED.contains(known)) {
                return null;
            }
            Class.forName(Probes.class.getName(), false, loader); // Some loaders hide the boot class path.
            try {
                StringBuilder lines = new StringBuilder();
                byte[] rewritten = rewrite(bytes, known, own, recorder.hasRoomFor(known) ? lines : null);
                recorder.note(lines);
                return rewritten;
            } catch (MethodTooLargeException | ClassTooLargeException e) {
                return rewrite(bytes, known, own, null);
            }
        } catch (ClassNotFoundException | RuntimeException | LinkageError | VirtualMachineError e) {
            recorder.spoil(name + " could not be watched: " + e);
            return null;
        }
    }

    /** With nowhere to note their lines, it puts no probes in branches. */
    private byte[] rewrite(byte[] bytes, String name, boolean own, StringBuilder lines) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassRewriter(writer, name, own, lines), 0);
        return writer.toByteArray();
    }

    private final class ClassRewriter extends ClassVisitor {
        private final String owner;
        private final boolean own;
        private final StringBuilder lines;
        private int version;

        ClassRewriter(ClassVisitor next, String owner, boolean own, StringBuilder lines) {
            super(ASM9, next);
            this.owner = owner;
            this.own = own;
            this.lines = lines;
        }

        @Override
        public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
            this.version = version & 0xffff;
            super.visit(version, access, name, signature, parent, interfaces);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
            FieldVisitor next = super.visitField(access, name, descriptor, signature, value);
            if (!own || (access & ACC_STATIC) == 0) {
                return next;
            }
            if ((access & ACC_ENUM) != 0) {
                recorder.field(owner, name).ambient = true;
            }
            return new FieldVisitor(ASM9, next) {
                @Override
                public AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
                    recorder.field(owner, name).ambient |= visible && !annotation.equals("Ljava/lang/Deprecated;");
                    return super.visitAnnotation(annotation, visible);
                }
            };
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            if (own && !name.startsWith("$jacoco")) {
                next = new OwnMethod(next, owner, name, descriptor);
                boolean hasPlaces = (access & (ACC_SYNTHETIC | ACC_ABSTRACT | ACC_NATIVE)) == 0 && !name.equals("<clinit>");
                return hasPlaces && lines != null && version >= V1_7 ? new Blocks(next, recorder, owner, name + descriptor, lines) : next;
            }
            switch (owner + "#" + name) {
                case PLATFORM + "#executionStarted":
                    return new Hook(next, Probes.PLATFORM_START, 1);
                case PLATFORM + "#executionFinished":
                    return new Hook(next, Probes.PLATFORM_END, 1);
                case NOTIFIER + "#fireTestStarted":
                    return new Hook(next, Probes.JUNIT4_START, 1);
                case NOTIFIER + "#fireTestFinished":
                    return new Hook(next, Probes.JUNIT4_END, 1);
                case RUNNER + "#run":
                    return new Bracket(next, version >= V1_6, Probes.JUNIT4_START, Probes.JUNIT4_END);
                case INVOKER + "#invokeMethod":
                case OLD_INVOKER + "#invokeMethod":
                    boolean isInnermost = descriptor.startsWith("(Ljava/lang/reflect/Method;Ljava/lang/Object;[");
                    return isInnermost ? new Bracket(next, version >= V1_6, Probes.TESTNG_START, Probes.TESTNG_END) : next;
                default:
                    return next;
            }
        }
    }

    private static class Caller extends MethodVisitor {
        Caller(MethodVisitor next) {
            super(ASM9, next);
        }

        /** Calls a method of Probes, all of which but hit take the object on the stack too. */
        final void call(String method, int number) {
            mv.visitLdcInsn(number);
            mv.visitMethodInsn(INVOKESTATIC, "jatlas/agent/Probes", method, method.equals("hit") ? "(I)V" : "(Ljava/lang/Object;I)V", false);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + 2, locals);
        }
    }

    /** Reports a method's start, with the variable in one slot. */
    static final class Hook extends Caller {
        private final int event;
        private final int slot;

        Hook(MethodVisitor next, int event, int slot) {
            super(next);
            this.event = event;
            this.slot = slot;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            mv.visitVarInsn(ALOAD, slot);
            call("event", event);
        }
    }

    /** Reports a method's start, with the variables in its first two slots, and its end, however that comes. */
    private static final class Bracket extends Caller {
        private final int start;
        private final int end;
        private final boolean hasFrames;
        private final Label body = new Label();

        Bracket(MethodVisitor next, boolean hasFrames, int start, int end) {
            super(next);
            this.hasFrames = hasFrames;
            this.start = start;
            this.end = end;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            mv.visitInsn(ICONST_2);
            mv.visitTypeInsn(ANEWARRAY, "java/lang/Object");
            for (int slot = 0; slot < 2; slot++) {
                mv.visitInsn(DUP);
                mv.visitInsn(ICONST_0 + slot);
                mv.visitVarInsn(ALOAD, slot);
                mv.visitInsn(AASTORE);
            }
            call("event", start);
            mv.visitLabel(body);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == RETURN || opcode == ARETURN) {
                reportEnd();
            }
            super.visitInsn(opcode);
        }

        private void reportEnd() {
            mv.visitInsn(ACONST_NULL);
            call("event", end);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            Label handler = new Label();
            mv.visitTryCatchBlock(body, handler, handler, null);
            mv.visitLabel(handler);
            if (hasFrames) {
                mv.visitFrame(F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
            }
            reportEnd();
            mv.visitInsn(ATHROW);
            super.visitMaxs(stack + 2, locals);
        }
    }

    private final class OwnMethod extends Caller {
        private final String owner;
        private final String member;
        private final boolean initializes;

        OwnMethod(MethodVisitor next, String owner, String name, String descriptor) {
            super(next);
            this.owner = owner;
            this.member = name + descriptor;
            this.initializes = name.equals("<clinit>");
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (initializes) {
                mv.visitLdcInsn(owner);
                call("event", Probes.INIT_START);
            }
            call("hit", recorder.probe("m", owner, member));
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == RETURN && initializes) {
                mv.visitLdcInsn(owner);
                call("event", Probes.INIT_END);
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitFieldInsn(int opcode, String holder, String name, String descriptor) {
            boolean watched = (opcode == GETSTATIC || opcode == PUTSTATIC) && isOwn(holder) && !name.startsWith("$jacoco");
            if (!watched) {
                super.visitFieldInsn(opcode, holder, name, descriptor);
                return;
            }
            int probe = recorder.field(holder, name).probe;
            boolean isObject = descriptor.length() > 1;
            if (opcode == PUTSTATIC && isObject) {
                mv.visitInsn(DUP);
            } else if (opcode == GETSTATIC) {
                call("hit", probe); // before an initializer can throw
            }
            super.visitFieldInsn(opcode, holder, name, descriptor);
            if (opcode == GETSTATIC && isObject) {
                mv.visitInsn(DUP);
                call("read", probe);
            } else if (opcode == PUTSTATIC) {
                if (isObject) {
                    call("hold", probe);
                }
                if (!initializes || !holder.equals(owner)) {
                    call("hit", probe + 1);
                }
            }
        }

        /** Some calls reach state that lies behind no field of the project, or code in another process. */
        @Override
        public void visitMethodInsn(int opcode, String holder, String name, String descriptor, boolean isInterface) {
            if (holder.equals(SystemProperty.OWNER) && name.contains("Propert")) {
                if (descriptor.startsWith("(Ljava/lang/String;L")) { // The key lies under a value.
                    mv.visitInsn(DUP2);
                    mv.visitInsn(POP);
                } else {
                    mv.visitInsn(descriptor.startsWith("()") ? ACONST_NULL : DUP);
                }
                call("event", Probes.PROPERTY);
            } else if (holder.endsWith("ExtensionContext$Store")) {
                int probe = recorder.field(holder, "*").probe;
                call("hit", probe);
                call("hit", probe + 1);
            } else if (holder.equals("java/lang/ProcessBuilder") || holder.equals("java/lang/Runtime") && name.equals("exec")) {
                call("hit", recorder.probe("x", holder, "*"));
            }
            super.visitMethodInsn(opcode, holder, name, descriptor, isInterface);
        }
    }
}
