import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/feedback.tsx';
import { Page } from '../ui/page.tsx';

interface Props {
  place: string;
  children: ReactNode;
}

interface State {
  place: string;
  hasFailed: boolean;
}

/** Keeps the menu working when a screen fails, as when an upgrade has replaced its files. */
export class ErrorBoundary extends Component<Props, State> {
  override state = { place: this.props.place, hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  static getDerivedStateFromProps({ place }: Props, state: State) {
    return place === state.place ? null : { place, hasFailed: false };
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Page title="Something went wrong">
        <Empty icon={TriangleAlert} title="This page could not be shown">
          <Button onClick={() => location.reload()}>Reload</Button>
        </Empty>
      </Page>
    );
  }
}
