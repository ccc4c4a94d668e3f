package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** An action, and the name of its cluster if it has one. The JSON has both in one object. */
public record Line(String cluster, Action action) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Line read(ObjectNode keys) throws JsonProcessingException {
    String cluster = PlanReader.MAPPER.treeToValue(keys.remove("cluster"), String.class);
    return new Line(cluster, PlanReader.MAPPER.treeToValue(keys, Action.class));
  }
}
