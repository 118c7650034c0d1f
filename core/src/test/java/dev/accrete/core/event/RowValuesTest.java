package dev.accrete.core.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RowValuesTest {
    @Property(seed = "1", tries = 200)
    void behavesAsAnOrderedMap(@ForAll List<@IntRange(max = 999) Integer> steps) {
        Map<String, Object> row = new RowValues(0);
        Map<String, Object> model = new LinkedHashMap<>();
        for (int step : steps) {
            String name = "c" + step % 7;
            Integer value = step % 11 == 0 ? null : step;
            switch (step % 3) {
                case 0 -> assertThat(row.put(name, value)).isEqualTo(model.put(name, value));
                case 1 -> assertThat(row.remove(name)).isEqualTo(model.remove(name));
                default -> assertThat(row.get(name)).isEqualTo(model.get(name));
            }
            assertThat(row.containsValue(value)).isEqualTo(model.containsValue(value));
            assertThat(List.copyOf(row.entrySet())).isEqualTo(List.copyOf(model.entrySet()));
        }
    }
}
