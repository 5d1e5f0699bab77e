package jatlas.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Set;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Puts probes in the project's classes, and events in JUnit's. It adds no member and no branch. */
final class Rewriter implements ClassFileTransformer, Opcodes {
    private static final String PLATFORM = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
    private static final String NOTIFIER = "org/junit/runner/notification/RunNotifier";
    private static final String RUNNER = "org/junit/runners/ParentRunner";

    private final Recorder recorder;
    /** The project's classes, each up to its first dollar sign. */
    private final Set<String> classes;

    Rewriter(Recorder recorder, Set<String> classes) {
        this.recorder = recorder;
        this.classes = classes;
    }

    private boolean isOwn(String name) {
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
            if (!own && !known.equals(PLATFORM) && !known.equals(NOTIFIER) && !known.equals(RUNNER)) {
                return null;
            }
            Class.forName(Probes.class.getName(), false, loader); // Some loaders hide the boot class path.
            ClassReader reader = new ClassReader(bytes);
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new ClassRewriter(writer, known, own), 0);
            return writer.toByteArray();
        } catch (ClassNotFoundException | RuntimeException | LinkageError | VirtualMachineError e) {
            recorder.spoil(name + " could not be watched: " + e);
            return null;
        }
    }

    private final class ClassRewriter extends ClassVisitor {
        private final String owner;
        private final boolean own;

        ClassRewriter(ClassVisitor next, String owner, boolean own) {
            super(ASM9, next);
            this.owner = owner;
            this.own = own;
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
            if (own) {
                return name.startsWith("$jacoco") ? next : new OwnMethod(next, owner, name, descriptor);
            }
            switch (owner + "#" + name) {
                case PLATFORM + "#executionStarted":
                    return new Hook(next, Probes.PLATFORM_START, 0);
                case PLATFORM + "#executionFinished":
                    return new Hook(next, Probes.PLATFORM_END, 0);
                case NOTIFIER + "#fireTestStarted":
                    return new Hook(next, Probes.JUNIT4_START, 0);
                case NOTIFIER + "#fireTestFinished":
                    return new Hook(next, Probes.JUNIT4_END, 0);
                case RUNNER + "#run":
                    return new Hook(next, Probes.JUNIT4_START, Probes.JUNIT4_END);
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

    /** Reports a method's start with its first argument, or else its start and its end with none. */
    private static final class Hook extends Caller {
        private final int start;
        private final int end;

        Hook(MethodVisitor next, int start, int end) {
            super(next);
            this.start = start;
            this.end = end;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (end == 0) {
                mv.visitVarInsn(ALOAD, 1);
            } else {
                mv.visitInsn(ACONST_NULL);
            }
            call("event", start);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == RETURN && end != 0) {
                mv.visitInsn(ACONST_NULL);
                call("event", end);
            }
            super.visitInsn(opcode);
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
            boolean isProperty = holder.equals("java/lang/System") && name.contains("Propert");
            if (isProperty || holder.endsWith("ExtensionContext$Store")) {
                int probe = recorder.field(holder, "*").probe;
                call("hit", probe);
                if (!name.equals("getProperty")) {
                    call("hit", probe + 1);
                }
            } else if (holder.equals("java/lang/ProcessBuilder") || holder.equals("java/lang/Runtime") && name.equals("exec")) {
                call("hit", recorder.probe("x", holder, "*"));
            }
            super.visitMethodInsn(opcode, holder, name, descriptor, isInterface);
        }
    }
}
