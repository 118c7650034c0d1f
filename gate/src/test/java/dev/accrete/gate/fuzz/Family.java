package dev.accrete.gate.fuzz;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Types that a migration would change into one another, with awkward values for them.
 *
 * @param spelling matches such a type as a shape has it
 */
record Family(Pattern spelling, List<String> types, List<String> values) {
    /** Three lines for each family: the spelling, the types and the values. The last two are lists with semicolons. */
    static List<Family> all(String text) {
        return Pattern.compile("\n\n")
                .splitAsStream(text.strip())
                .map(block -> block.lines().toList())
                .map(lines -> new Family(
                        Pattern.compile(lines.get(0), Pattern.DOTALL),
                        List.of(lines.get(1).split("; ", -1)),
                        List.of(lines.get(2).split("; ", -1))))
                .toList();
    }

    static Family of(List<Family> families, String type) {
        return families.stream()
                .filter(family -> family.spelling.matcher(type).matches())
                .findFirst()
                .orElseThrow(() -> new AssertionError("no family has the type " + type));
    }
}
