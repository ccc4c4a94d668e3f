package stepmark.replay.support;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;
import java.util.Map;

/** JSON in which names are in kebab case, and a missing list or map is empty. */
public final class Json {
  public static final ObjectMapper MAPPER = builder().build();

  private Json() {}

  public static JsonMapper.Builder builder() {
    JsonSetter.Value asEmpty = JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY);
    return JsonMapper.builder()
        .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
        .withConfigOverride(List.class, list -> list.setSetterInfo(asEmpty))
        .withConfigOverride(Map.class, map -> map.setSetterInfo(asEmpty));
  }
}
