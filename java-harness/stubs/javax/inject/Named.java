package javax.inject;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The shape of the annotation by which Maven finds a component, to compile against. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Named {
    String value();
}
