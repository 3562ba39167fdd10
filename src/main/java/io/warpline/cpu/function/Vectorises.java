package io.warpline.cpu.function;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a function that has no branch, so that the JVM can run it on several elements at once. It affects only speed. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Vectorises {
    /** About how many machine operations it takes. */
    int value() default 1;
}
