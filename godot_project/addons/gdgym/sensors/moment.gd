@tool
extends RefCounted
## Tells sensors when work that they share, such as a render, has gone stale.

## Rises whenever agents are about to observe a world that may have changed, even within a tick.
static var number := 0
