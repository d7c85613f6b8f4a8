package org.apache.maven.eventspy;

/** The shape of Maven's interface, to compile against. */
public interface EventSpy {
    interface Context {}

    void init(Context context) throws Exception;

    void onEvent(Object event) throws Exception;

    void close() throws Exception;
}
