package dispatch

import (
	"context"

	"notesmcp/protocol"
)

// listen serves subscriptions/listen: a request that stays open, and to which
// the notifications belong. Its result says that the server has ended it.
func (c *call) listen(ctx context.Context) (any, error) {
	if c.params.Filter == nil {
		return nil, invalidParams("notifications is required")
	}
	agreed := *c.params.Filter
	agreed.Tools = agreed.Tools && c.server.hasTools()
	agreed.Prompts = agreed.Prompts && c.server.hasPrompts()
	if !c.server.hasResources() {
		agreed.Resources, agreed.URIs = false, nil
	}
	if len(agreed.URIs) > maxSubscriptions {
		return nil, tooManySubscriptions()
	}
	for _, uri := range agreed.URIs {
		if err := checkURI(uri); err != nil {
			return nil, err
		}
	}
	unpark, err := c.session.line.park()
	if err != nil {
		return nil, err
	}
	defer unpark()

	open, stop := c.session.whileOpen(ctx)
	defer stop()
	l := newListener(c.server, protocol.AppendID(nil, c.request.ID))
	defer l.close()
	l.want(agreed)
	deliver := l.attach(open)
	l.awaitWatch()
	c.mu.Lock()
	c.notify(ctx, protocol.MethodAcknowledged, protocol.ChangeParams{Meta: protocol.Meta{SubscriptionID: l.id}, Filter: &agreed})
	c.mu.Unlock()
	c.place.leave()
	deliver(c.peer)
	return empty{}, nil
}

// Deliver sends the peer the notifications that belong to no request, as the
// revisions with a handshake have them. It returns when ctx ends, the session
// drains, or Deliver is called again. [Server.Watch] runs with this ctx.
// Ready is called before anything is sent, once no later change can be missed.
func (s *Session) Deliver(ctx context.Context, peer Peer, ready func()) {
	ctx, stop := s.whileOpen(ctx)
	defer stop()
	deliver := s.listener.attach(ctx)
	s.listener.awaitWatch()
	ready()
	deliver(peer)
}

func (c *call) subscribe(context.Context) (any, error) {
	if err := checkURI(c.params.URI); err != nil {
		return nil, err
	}
	l := c.session.listener
	if !l.hasRoom(c.params.URI) {
		return nil, tooManySubscriptions()
	}
	l.want(protocol.Filter{Resources: true, URIs: []string{c.params.URI}})
	l.awaitWatch()
	return empty{}, nil
}

func (c *call) unsubscribe(context.Context) (any, error) {
	c.session.listener.unsubscribe(c.params.URI)
	return empty{}, checkURI(c.params.URI)
}

// listed notes that the client is about to hold the list of resources. Before
// subscriptions/listen there was no other way to ask to hear of its changes.
func (c *call) listed() {
	if c.initialized {
		c.session.listener.want(protocol.Filter{Resources: true})
		c.session.listener.awaitWatch()
	}
}

func tooManySubscriptions() error {
	return invalidParams("over the limit of %d subscribed resources", maxSubscriptions)
}
