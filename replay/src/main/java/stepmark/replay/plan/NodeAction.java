package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.io.IOException;
import java.util.List;

/** Takes a broker or a controller away, or brings it back. */
public sealed interface NodeAction extends Action {
  interface Visitor<R> {
    R visit(StartBroker action) throws IOException;

    R visit(StopBroker action) throws IOException;

    R visit(CrashBroker action) throws IOException;

    R visit(Isolate action) throws IOException;

    R visit(Rejoin action) throws IOException;

    R visit(Together action) throws IOException;

    R visit(StartController action) throws IOException;

    R visit(CrashController action) throws IOException;
  }

  <R> R accept(Visitor<R> visitor) throws IOException;

  @Override
  default <R> R accept(Action.Visitor<R> visitor) throws Exception {
    return visitor.visit(this);
  }

  /** With a size, its data has been moved to a disk of that size. */
  @JsonTypeName("start-broker")
  record StartBroker(int broker, @MayBeMissing Long disk, @MayBeMissing boolean empty)
      implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  @JsonTypeName("stop-broker")
  record StopBroker(int broker) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  /** Each of its logs loses that many of its last records. */
  @JsonTypeName("crash-broker")
  record CrashBroker(int broker, int lose) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  /** From the other nodes or, if one is named, from just that client. */
  @JsonTypeName("isolate")
  record Isolate(int broker, @MayBeMissing String from) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  @JsonTypeName("rejoin")
  record Rejoin(int broker) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  @JsonTypeName("start-controller")
  record StartController(int controller) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  @JsonTypeName("crash-controller")
  record CrashController(int controller) implements NodeAction {

    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }

  /** Each part that its node is in the state for, at one instant. */
  @JsonTypeName("together")
  record Together(List<NodeAction> parts) implements NodeAction {
    @Override
    public <R> R accept(Visitor<R> visitor) throws IOException {
      return visitor.visit(this);
    }
  }
}
