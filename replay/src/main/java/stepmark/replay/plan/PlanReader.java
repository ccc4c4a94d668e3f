package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.support.Json;
import stepmark.replay.support.Partitions;

/** Reads a plan's JSON. An unknown verb, key or word is an error, and so is a missing key. */
public final class PlanReader {
  static final ObjectMapper MAPPER = mapper();

  private PlanReader() {}

  public static Plan read(String json) throws JsonProcessingException {
    return MAPPER.readValue(json, Plan.class);
  }

  /** The records that implement a sealed type. */
  static Stream<Class<?>> recordsOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(PlanReader::recordsOf)
        : Stream.of(type);
  }

  private static ObjectMapper mapper() {
    SimpleModule kafka =
        new SimpleModule()
            .addDeserializer(
                TopicPartition.class, fromText(Partitions::parse, TopicPartition.class))
            .addDeserializer(ApiKeys.class, fromText(PlanReader::api, ApiKeys.class));
    return Json.builder()
        .addModule(kafka)
        .registerSubtypes(recordsOf(Action.class).toList())
        .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
        .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
        .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
        .build();
  }

  private static <T> FromStringDeserializer<T> fromText(Function<String, T> parse, Class<T> type) {
    return new FromStringDeserializer<>(type) {
      private static final long serialVersionUID = 1;

      @Override
      protected T _deserialize(String text, DeserializationContext context) {
        return parse.apply(text);
      }
    };
  }

  private static ApiKeys api(String name) {
    return Stream.of(ApiKeys.values())
        .filter(api -> api.name.equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Kafka has no API named " + name));
  }
}
