package dispatch_test

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
)

// BenchmarkCall is for profiling. The comparison with other libraries, through
// real pipes, is in testscripts/peers.
func BenchmarkCall(b *testing.B) {
	near, far := net.Pipe()
	defer near.Close()
	go func() { _ = newDemo().Serve(b.Context(), far) }()
	request, replies := toolCall(1, "echo", `{"text":"Repainted the \"old\" shed in May."}`), bufio.NewReader(near)
	b.ReportAllocs()
	for b.Loop() {
		_, _ = io.WriteString(near, request)
		if reply, err := replies.ReadString('\n'); !strings.Contains(reply, "shed") {
			b.Fatal(reply, err)
		}
	}
}
