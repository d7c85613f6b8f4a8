package java.lang.invoke;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stands in for HotSpot's own annotation, which javac does not show. It does not ship. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Stable {}
