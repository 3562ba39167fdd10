package io.warpline.cpu.compile;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/**
 * Writes the bytecode of a loop, and loads it as a hidden class, which is unloaded once nothing uses it. For {@code a * 2 + b}:
 *
 * {@snippet :
 * float two = toFloat32(constant[0]);
 * for (int i = 0; i < count; i++) {
 *     result[i] = add(multiply(a[i], two), b[i]);
 * }
 * }
 *
 * <p>The JVM inlines the calls. It vectorises the loop because every array is on the heap and has the same index.
 */
final class Generator {
    private static final int MAX_CACHED_CLASSES = 4096;

    private static final LoadingCache<LoopCode, GeneratedLoop> CLASSES = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_CACHED_CLASSES)
            .build(Generator::load);

    private static final ClassDesc NAME = ClassDesc.of(Generator.class.getPackageName(), "FormulaLoop");
    private static final MethodTypeDesc RUN =
            MethodTypeDesc.of(CD_void, CD_Object.arrayType(), CD_int.arrayType(), CD_int);

    private final LoopCode loop;
    private final CodeBuilder code;

    /** The local variables of the registers, and of the values. */
    private final int[] arrays;

    private final int[] values;

    private Generator(LoopCode loop, CodeBuilder code) {
        this.loop = loop;
        this.code = code;
        this.arrays = new int[loop.reads().size() + loop.writes().size()];
        this.values = new int[loop.reads().size() + loop.calls().size()];
    }

    static GeneratedLoop loopOf(LoopCode loop) {
        return CLASSES.get(loop);
    }

    private static GeneratedLoop load(LoopCode loop) {
        byte[] bytes = ClassFile.of()
                .build(
                        NAME,
                        type -> type.withFlags(ACC_FINAL)
                                .withInterfaceSymbols(describe(GeneratedLoop.class))
                                .withMethodBody(
                                        INIT_NAME,
                                        MTD_void,
                                        ACC_PUBLIC,
                                        code -> code.aload(0)
                                                .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                                .return_())
                                .withMethodBody("run", RUN, ACC_PUBLIC, code -> new Generator(loop, code).write()));
        try {
            return MethodHandles.lookup()
                    .defineHiddenClass(bytes, true)
                    .lookupClass()
                    .asSubclass(GeneratedLoop.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot load the class of " + loop, e);
        }
    }

    private void write() {
        int reads = loop.reads().size();
        for (int place = 0; place < arrays.length; place++) {
            findRegister(
                    place, loop.typeOf(place < reads ? place : loop.writes().get(place - reads)));
        }
        int index = code.allocateLocal(TypeKind.INT);
        code.iconst_0().istore(index);
        boolean[] isUniform = uniformValues();
        compute(isUniform, true, index);

        Label top = code.newBoundLabel();
        Label end = code.newLabel();
        code.iload(index).iload(code.parameterSlot(2)).if_icmpge(end);
        compute(isUniform, false, index);
        for (int write = 0; write < loop.writes().size(); write++) {
            int value = loop.writes().get(write);
            code.aload(arrays[reads + write]).iload(index);
            push(value);
            code.arrayStore(kindOf(value));
        }
        code.iinc(index, 1).goto_(top).labelBinding(end).return_();
    }

    private void findRegister(int place, Class<?> type) {
        arrays[place] = code.allocateLocal(TypeKind.REFERENCE);
        code.aload(code.parameterSlot(0))
                .aload(code.parameterSlot(1))
                .loadConstant(place)
                .iaload()
                .aaload()
                .checkcast(describe(type).arrayType())
                .astore(arrays[place]);
    }

    private boolean[] uniformValues() {
        int reads = loop.reads().size();
        boolean[] isUniform = new boolean[values.length];
        for (int value = 0; value < values.length; value++) {
            isUniform[value] = value < reads
                    ? loop.reads().get(value).isUniform()
                    : loop.calls().get(value - reads).arguments().stream().allMatch(argument -> isUniform[argument]);
        }
        return isUniform;
    }

    /** Computes the values that are uniform, or all the others. */
    private void compute(boolean[] isUniform, boolean uniform, int index) {
        int reads = loop.reads().size();
        for (int value = 0; value < values.length; value++) {
            if (isUniform[value] != uniform) {
                continue;
            }
            if (value < reads) {
                code.aload(arrays[value]).iload(index).arrayLoad(kindOf(value));
            } else {
                call(loop.calls().get(value - reads));
            }
            values[value] = code.allocateLocal(kindOf(value));
            code.storeLocal(kindOf(value), values[value]);
        }
    }

    private void call(LoopCode.Call call) {
        Method function = call.function();
        call.arguments().forEach(this::push);
        code.invokestatic(
                describe(function.getDeclaringClass()),
                function.getName(),
                MethodTypeDesc.of(
                        describe(function.getReturnType()),
                        Stream.of(function.getParameterTypes())
                                .map(Generator::describe)
                                .toList()));
    }

    private void push(int value) {
        code.loadLocal(kindOf(value), values[value]);
    }

    private TypeKind kindOf(int value) {
        return TypeKind.from(loop.typeOf(value));
    }

    private static ClassDesc describe(Class<?> type) {
        return ClassDesc.ofDescriptor(type.descriptorString());
    }
}
