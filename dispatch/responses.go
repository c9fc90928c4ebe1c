package dispatch

import (
	"slices"
	"sync/atomic"

	"notesmcp/protocol"
)

// maxBatchResults bounds the bytes of a batch's results, which are all held
// until the last is ready.
const maxBatchResults = 16 << 20

// responses gathers the reply to one packet from the goroutines that serve it.
type responses struct {
	reply   protocol.Packet
	send    func(protocol.Packet)
	missing atomic.Int32
	size    atomic.Int64 // of a batch's results so far
}

func newResponses(request protocol.Packet, send func(protocol.Packet)) *responses {
	r := &responses{reply: protocol.Packet{Messages: make([]protocol.Message, len(request.Messages)), Batch: request.Batch}, send: send}
	r.missing.Store(int32(len(request.Messages)))
	return r
}

// set gives message i its response, or none. The last one sends the reply.
func (r *responses) set(i int, m protocol.Message) {
	if r.reply.Batch && m.Response != nil && m.Response.Result != nil {
		if size := int64(len(*m.Response.Result)); r.size.Add(size) > maxBatchResults {
			r.size.Add(-size)
			m = protocol.NewError(m.Response.ID, protocol.Errorf(protocol.CodeInternalError,
				"The request was served, but its result would take the batch over the limit of %d MiB; send it alone", maxBatchResults>>20))
		}
	}
	r.reply.Messages[i] = m
	if r.missing.Add(-1) == 0 {
		r.reply.Messages = slices.DeleteFunc(r.reply.Messages, func(m protocol.Message) bool { return m.Response == nil })
		r.send(r.reply)
	}
}
