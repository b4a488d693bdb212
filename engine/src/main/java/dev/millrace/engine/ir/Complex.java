package dev.millrace.engine.ir;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** A complex tensor as two real ones. */
record Complex(Node re, Node im) {
    /** The constants {@code exp(-2 pi i turns(index))}, kept in one tensor so that a loop needs one pointer for them. */
    static Complex rotations(DType type, Shape shape, IntToDoubleFunction turns) {
        Node table = Node.constant(Tensor.ofDoubles(new Type(type, shape.splice(0, 0, 2)), i -> {
            double angle = -2 * Math.PI * turns.applyAsDouble(i % shape.size());
            return i < shape.size() ? Math.cos(angle) : Math.sin(angle);
        }));
        return new Complex(Views.index(table, 0, 0), Views.index(table, 0, 1));
    }

    static Complex stack(List<Complex> parts, int axis) {
        return new Complex(
                Views.stack(parts.stream().map(Complex::re).toList(), axis),
                Views.stack(parts.stream().map(Complex::im).toList(), axis));
    }

    Complex map(UnaryOperator<Node> change) {
        return new Complex(change.apply(re), change.apply(im));
    }

    Complex reshape(int... dims) {
        return map(part -> Views.reshape(part, Shape.of(dims)));
    }

    Complex index(int axis, int position) {
        return map(part -> Views.index(part, axis, position));
    }

    Complex plus(Complex other) {
        return new Complex(re.add(other.re), im.add(other.im));
    }

    Complex minus(Complex other) {
        return new Complex(re.sub(other.re), im.sub(other.im));
    }

    /** This plus {@code i} times the other. */
    Complex plusI(Complex other) {
        return new Complex(re.sub(other.im), im.add(other.re));
    }

    /** This minus {@code i} times the other. */
    Complex minusI(Complex other) {
        return new Complex(re.add(other.im), im.sub(other.re));
    }

    Complex plusScaled(Complex other, double factor) {
        return new Complex(other.re.fma(re.like(factor), re), other.im.fma(re.like(factor), im));
    }

    Complex times(Complex other) {
        return new Complex(re.mul(other.re).sub(im.mul(other.im)), re.fma(other.im, im.mul(other.re)));
    }

    /** Exchanging the parts before and after a forward transform gives the inverse one. */
    Complex swapped() {
        return new Complex(im, re);
    }

    Node power() {
        return re.fma(re, im.mul(im));
    }
}
