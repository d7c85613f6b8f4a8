package org.springframework.boot;

public @interface SpringBootApplication {}
