package dev.accrete.gate;

/** A file of SQL, by the name that findings give it. */
public record SqlFile(String name, String text) {}
