package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.common.TopicPartition;

/** A call on a consumer or a share consumer. */
public sealed interface ConsumerCall extends Action {
  interface Visitor {
    void visit(Poll call);

    void visit(KeepPolling call);

    void visit(StopPolling call);

    void visit(Stall call);

    void visit(Resume call);

    void visit(ProcessRecords call);

    void visit(Store call);

    void visit(Commit call);

    void visit(Seek call);

    void visit(Acknowledge call);
  }

  String actor();

  void accept(Visitor visitor);

  @Override
  default <R> R accept(Action.Visitor<R> visitor) throws Exception {
    return visitor.visit(this);
  }

  @JsonTypeName("poll")
  record Poll(String actor) implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("stall")
  record Stall(String actor) implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("resume")
  record Resume(String actor) implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  /** Without a count, it takes all that have been polled. */
  @JsonTypeName("process")
  record ProcessRecords(String actor, @MayBeMissing Integer count) implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  /** Tells librdkafka that what has been processed may be committed. */
  @JsonTypeName("store")
  record Store(String actor) implements ConsumerCall {
    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  /** Without a partition, it commits what the client has consumed. */
  @JsonTypeName("commit")
  record Commit(String actor, @MayBeMissing TopicPartition partition, @MayBeMissing Long offset)
      implements ConsumerCall {
    public Commit {
      if ((partition == null) != (offset == null)) {
        throw new IllegalArgumentException("a commit takes a partition together with an offset");
      }
    }

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("seek")
  record Seek(String actor, TopicPartition partition, Position to) implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("acknowledge")
  record Acknowledge(
      String actor, AcknowledgeType kind, TopicPartition partition, List<Long> offsets)
      implements ConsumerCall {

    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("keep-polling")
  record KeepPolling(String actor, long perHour, boolean commit) implements ConsumerCall {
    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }

  @JsonTypeName("stop-polling")
  record StopPolling(String actor) implements ConsumerCall {
    @Override
    public void accept(Visitor visitor) {
      visitor.visit(this);
    }
  }
}
