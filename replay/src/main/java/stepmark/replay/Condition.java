package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import stepmark.replay.plan.Action;

/** What a {@code wait-until} line waits for. */
record Condition(Action action) {
  private static final String COUNT = ".count";

  boolean holdsIn(JsonNode values) {
    JsonNode actual = find(values);
    if (actual.isMissingNode()) {
      return false;
    }
    if (actual.isArray()) {
      List<String> items = new ArrayList<>();
      actual.forEach(item -> items.add(text(item)));
      return items.equals(action.items());
    }
    return switch (action.comparison()) {
      case "<" -> actual.isNumber() && compare(actual) < 0;
      case ">" -> actual.isNumber() && compare(actual) > 0;
      default -> Objects.equals(text(actual), action.value());
    };
  }

  String describeMiss(JsonNode values) {
    JsonNode actual = find(values);
    return "%s %s%s%s did not come within %d ms; it is %s"
        .formatted(
            action.subject(),
            action.field(),
            action.comparison(),
            actual.isArray() ? action.items() : Objects.toString(action.value(), "none"),
            action.limitMs(),
            actual.isMissingNode() ? "not observed" : actual);
  }

  private JsonNode find(JsonNode values) {
    JsonNode fields = values.path(action.subject());
    String field = action.field();
    if (!field.endsWith(COUNT)) {
      return fields.path(field);
    }
    JsonNode list = fields.path(field.substring(0, field.length() - COUNT.length()));
    return list.isArray() ? IntNode.valueOf(list.size()) : list;
  }

  private int compare(JsonNode number) {
    return number.decimalValue().compareTo(new BigDecimal(action.value()));
  }

  private static String text(JsonNode scalar) {
    return scalar.isNull() ? null : scalar.asText();
  }
}
