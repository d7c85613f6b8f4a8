package com.intellij.rt.coverage.offline;

/** Stands in for the runtime of Kover's offline classes. */
public final class RawProjectInit {
    private RawProjectInit() {}

    public static boolean[] getOrCreateHitsMask(String className, int probes) {
        return new boolean[probes];
    }
}
