package jatlas.agent;

import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts a probe in each stretch of a method that has no branch, and notes the lines of each. No instruction
 * but a GOTO runs until a probe with its line is hit. A branch within one line needs none. The class must have frames.
 */
final class Blocks extends MethodVisitor implements Opcodes {
    private static final int NO_LINE = 0, UNREACHED = -1;

    private final Recorder recorder;
    private final String owner;
    private final String member;
    private final StringBuilder notes;

    /** The targets of jumps so far, each with the line that all of them come from, or NO_LINE. */
    private final Map<Label, Integer> targets = new HashMap<>();
    /** The handlers, each with the end of the code in which it catches its own exceptions, or null. */
    private final Map<Label, Label> handlers = new HashMap<>();
    /** A frame names an object that is being made by the place of its NEW, which a probe has moved. */
    private final Map<Object, Label> moved = new HashMap<>();

    private int line = NO_LINE;
    /** A line that is sure to be noted on every way here. */
    private int noted = NO_LINE;
    /** The probe that is hit on every way here, with no branch since, or -1. */
    private int probe;
    private int count;
    /** The label of the next instruction, if it has one. */
    private Label here;
    /** The JIT refuses a method with a call in a handler that covers itself. Only the compiler's own code is there. */
    private Label quietUntil;

    /** Takes the probe of the method's start, and adds lines for the trace to the notes. */
    Blocks(MethodVisitor next, Recorder recorder, String owner, String member, StringBuilder notes) {
        super(ASM9, next);
        this.recorder = recorder;
        this.owner = owner;
        this.member = member;
        this.notes = notes;
        probe = recorder.probe("m", owner, member);
    }

    private void beforeInstruction(int opcode) {
        boolean takesException = opcode == ASTORE && handlers.containsKey(here);
        if (line == NO_LINE || takesException || quietUntil != null) {
            noted = NO_LINE;
        } else if (opcode == GOTO) { // Compilers send other jumps straight to its target, so its line shows nothing.
            noted = Math.max(noted, NO_LINE);
        } else if (line != noted) {
            if (probe < 0) {
                probe = recorder.probe("b", owner, member + " " + count++);
                mv.visitLdcInsn(probe);
                mv.visitMethodInsn(INVOKESTATIC, "jatlas/agent/Probes", "hit", "(I)V", false);
                if (opcode == NEW && here != null) {
                    moved.put(here, new Label());
                    mv.visitLabel(moved.get(here));
                }
            }
            notes.append("@\t").append(probe).append('\t').append(line).append('\n');
            noted = line;
        }
        here = null;
    }

    private void branch(boolean goesOn, Label... to) {
        for (Label target : to) {
            Integer from = targets.get(target);
            targets.put(target, from == null || from == noted ? noted : NO_LINE);
        }
        probe = -1;
        noted = goesOn ? noted : UNREACHED;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        targets.put(handler, NO_LINE);
        if (start == handler || !handlers.containsKey(handler)) {
            handlers.put(handler, start == handler && type == null ? end : null);
        }
        super.visitTryCatchBlock(start, end, handler, type);
    }

    @Override
    public void visitLabel(Label label) {
        super.visitLabel(label);
        here = label;
        Integer from = targets.get(label);
        if (from != null) {
            probe = -1;
            noted = noted == UNREACHED || noted == from ? from : NO_LINE;
        }
        if (label == quietUntil || handlers.get(label) != null) {
            quietUntil = handlers.get(label);
        }
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
        super.visitLineNumber(number, start);
    }

    /** Only its frame shows the target of a jump that is still to come. */
    @Override
    public void visitFrame(int type, int locals, Object[] local, int depth, Object[] stack) {
        if (!targets.containsKey(here)) {
            probe = -1;
            noted = NO_LINE;
        }
        super.visitFrame(type, locals, withMoves(local, locals), depth, withMoves(stack, depth));
    }

    private Object[] withMoves(Object[] types, int used) {
        Object[] result = moved.isEmpty() || used == 0 ? types : types.clone();
        for (int i = 0; result != types && i < Math.min(used, result.length); i++) {
            result[i] = moved.containsKey(types[i]) ? moved.get(types[i]) : types[i];
        }
        return result;
    }

    @Override
    public void visitInsn(int opcode) {
        beforeInstruction(opcode);
        super.visitInsn(opcode);
        if (opcode >= IRETURN && opcode <= RETURN || opcode == ATHROW) {
            branch(false);
        }
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        beforeInstruction(opcode);
        super.visitJumpInsn(opcode, target);
        branch(opcode != GOTO, target);
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
        beforeInstruction(TABLESWITCH);
        super.visitTableSwitchInsn(min, max, otherwise, cases);
        branch(true, cases);
        branch(false, otherwise);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
        beforeInstruction(LOOKUPSWITCH);
        super.visitLookupSwitchInsn(otherwise, keys, cases);
        branch(true, cases);
        branch(false, otherwise);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        beforeInstruction(opcode);
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        beforeInstruction(opcode);
        super.visitVarInsn(opcode, slot);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        beforeInstruction(opcode);
        super.visitTypeInsn(opcode, type);
    }

    @Override
    public void visitFieldInsn(int opcode, String holder, String name, String descriptor) {
        beforeInstruction(opcode);
        super.visitFieldInsn(opcode, holder, name, descriptor);
    }

    @Override
    public void visitMethodInsn(int opcode, String holder, String name, String descriptor, boolean isInterface) {
        beforeInstruction(opcode);
        super.visitMethodInsn(opcode, holder, name, descriptor, isInterface);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        beforeInstruction(INVOKEDYNAMIC);
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    @Override
    public void visitLdcInsn(Object value) {
        beforeInstruction(LDC);
        super.visitLdcInsn(value);
    }

    @Override
    public void visitIincInsn(int slot, int increment) {
        beforeInstruction(IINC);
        super.visitIincInsn(slot, increment);
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        beforeInstruction(MULTIANEWARRAY);
        super.visitMultiANewArrayInsn(descriptor, dimensions);
    }
}
