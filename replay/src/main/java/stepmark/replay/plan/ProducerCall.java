package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;

/** A call on a producer. */
public sealed interface ProducerCall extends Action {
  interface Visitor {
    void visit(Send call) throws InterruptedException;

    void visit(KeepSending call);

    void visit(StopSending call);

    void visit(Forward call) throws InterruptedException;

    void visit(Flush call) throws InterruptedException;

    void visit(BeginTransaction call) throws InterruptedException;

    void visit(SendOffsets call) throws InterruptedException;

    void visit(CommitTransaction call) throws InterruptedException;

    void visit(AbortTransaction call) throws InterruptedException;
  }

  String actor();

  void accept(Visitor visitor) throws InterruptedException;

  @Override
  default <R> R accept(Action.Visitor<R> visitor) throws Exception {
    return visitor.visit(this);
  }

  /** Values are padded to {@code size}, and {@code timestampMs} is added to the script's date. */
  @JsonTypeName("send")
  record Send(
      String actor,
      String topic,
      @MayBeMissing Integer partition,
      List<KeyValue> records,
      @MayBeMissing Integer size,
      @MayBeMissing Long everyMs,
      @MayBeMissing long timestampMs,
      @MayBeMissing boolean poison,
      boolean flush)
      implements ProducerCall {
    public record KeyValue(@MayBeMissing String key, @MayBeMissing String value) {}

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("forward")
  record Forward(String actor, String consumer, String topic) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("flush")
  record Flush(String actor) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("begin")
  record BeginTransaction(String actor) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("send-offsets")
  record SendOffsets(String actor, String consumer) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("commit-transaction")
  record CommitTransaction(String actor) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("abort")
  record AbortTransaction(String actor) implements ProducerCall {

    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  /** Its records take the keys {@code k0}, {@code k1} and so on in turn. */
  @JsonTypeName("keep-sending")
  record KeepSending(
      String actor,
      String topic,
      @MayBeMissing Integer partition,
      long perHour,
      @MayBeMissing Integer keys,
      int size)
      implements ProducerCall {
    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }

  @JsonTypeName("stop-sending")
  record StopSending(String actor) implements ProducerCall {
    @Override
    public void accept(Visitor visitor) throws InterruptedException {
      visitor.visit(this);
    }
  }
}
