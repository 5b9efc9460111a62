import { Component, type ReactNode, Suspense } from "react";
import { Failure, Loading } from "./states";

/** Shows that its content is loading, or why it cannot be shown. Reloading also fetches a newer release's files. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    if (!this.state.error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <div className="page slim">
        <Failure error={this.state.error} retry={() => location.reload()} />
      </div>
    );
  }
}
