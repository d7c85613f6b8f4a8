package org.junit.jupiter.api;

/** Stands in for JUnit's, to check generated tests in a project that has no JUnit yet. */
public @interface Test {}
