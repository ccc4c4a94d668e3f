package stepmark.replay.plan;

import com.fasterxml.jackson.core.JsonProcessingException;

/** Reads plans and their parts from JSON in which single quotes stand for double ones. */
public final class Plans {
  public static final String CLUSTER = "'cluster': {'brokers': 3, 'controllers': 1, 'elr': true}";

  private Plans() {}

  public static Plan plan(String keys) throws JsonProcessingException {
    return PlanReader.read("{" + keys.replace('\'', '"') + "}");
  }

  public static Action action(String keys) throws JsonProcessingException {
    return plan(CLUSTER + ", 'actions': [{" + keys + "}]").lines().get(0).action();
  }
}
