package dev.accrete.core.finding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.accrete.core.text.Names;

/** Every kind of change that has a name. docs/rules.md gives the reasons. */
public enum Rule {
    ADD_COLUMN(Verdict.APPLY),
    WIDEN_TYPE(Verdict.APPLY),
    RELAX_NULL(Verdict.APPLY),
    MOVE_COLUMN(Verdict.APPLY),
    OMIT_COLUMN(Verdict.APPLY),
    ADD_FILLED_COLUMN(Verdict.BACKFILL),
    TIGHTEN_NULL(Verdict.PROVE),
    SWAP_TABLE(Verdict.PROVE),
    REWRITE_VALUES(Verdict.PROVE),
    NARROW_TYPE(Verdict.HOLD),
    CHANGE_TYPE(Verdict.HOLD),
    CHANGE_PRIMARY_KEY(Verdict.HOLD),
    DROP_COLUMN(Verdict.HOLD),
    RENAME_COLUMN(Verdict.HOLD),
    REPLACE_COLUMN(Verdict.HOLD),
    DROP_TABLE(Verdict.HOLD),
    RENAME_TABLE(Verdict.HOLD),
    REMOVE_ROWS(Verdict.HOLD),
    INCOMPLETE_LOG(Verdict.HOLD),
    UNKNOWN_CHANGE(Verdict.HOLD),
    NO_KEY(Verdict.HOLD),
    UNUSABLE_REPLICA_IDENTITY(Verdict.HOLD),
    FOREIGN_KEY_CASCADE(Verdict.HOLD),
    RESERVED_NAME(Verdict.HOLD),
    UNUSABLE_SETTING(Verdict.HOLD),
    SENSITIVE_COLUMN(Verdict.HOLD),

    // These two are about a base table's rows, and stop nothing.
    ROWS_DIFFER(Verdict.NOTHING),
    UNREPRESENTABLE_VALUE(Verdict.NOTHING);

    private final Verdict verdict;

    Rule(Verdict verdict) {
        this.verdict = verdict;
    }

    @JsonCreator
    public static Rule parse(String label) {
        return Names.constant(Rule.class, label);
    }

    public Verdict verdict() {
        return verdict;
    }

    /** False where an approval could not help: it cannot give a table a key, or make Iceberg accept a reserved name. */
    public boolean canBeApproved() {
        return verdict.compareTo(Verdict.PROVE) >= 0
                && this != NO_KEY
                && this != RESERVED_NAME
                && this != UNUSABLE_SETTING
                && this != UNUSABLE_REPLICA_IDENTITY;
    }

    public boolean isAboutColumn() {
        return switch (this) {
            case ADD_COLUMN,
                    WIDEN_TYPE,
                    RELAX_NULL,
                    OMIT_COLUMN,
                    ADD_FILLED_COLUMN,
                    TIGHTEN_NULL,
                    NARROW_TYPE,
                    CHANGE_TYPE,
                    DROP_COLUMN,
                    RENAME_COLUMN,
                    REPLACE_COLUMN,
                    SENSITIVE_COLUMN -> true;
            default -> false;
        };
    }

    /** Whether the rule is about a lasting state and not one statement, in which case its approval is never used up. */
    public boolean isStanding() {
        return this == FOREIGN_KEY_CASCADE || this == SENSITIVE_COLUMN;
    }

    @JsonValue
    @Override
    public String toString() {
        return Names.label(this);
    }
}
