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

/** A screen that fails, as when an upgrade has replaced its files, leaves the menu working. */
export class Boundary extends Component<Props, State> {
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
