package io.warpline.ops.elementwise;

import io.warpline.graph.Node;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.tensor.DType;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** What the declarations of element-wise operations share. */
final class Declarations {
    private Declarations() {}

    static Operation.Declaration single(String name, String summary) {
        return Operation.named(name, summary).example("", "5");
    }

    static Operation.Declaration pair(String name, String summary) {
        return Operation.named(name, summary).inputs("a", "b").example("", "3 1, 4");
    }

    static Operation unary(String name, String summary, UnaryOperator<Node> function) {
        return single(name, summary).result(call -> function.apply(call.input("x")));
    }

    static Operation binary(Operation.Declaration declaration, BinaryOperator<Node> function) {
        return declaration.result(call -> binary(call, function));
    }

    static Node binary(Call call, BinaryOperator<Node> function) {
        call.requireBroadcast();
        return function.apply(call.input("a"), call.input("b"));
    }

    static void requireReal(Call call) {
        call.operation().inputs().forEach(name -> call.real(name, 0));
    }

    static Node boolAsInt8(Node x) {
        return x.dtype() == DType.BOOL ? x.as(DType.INT8) : x;
    }
}
