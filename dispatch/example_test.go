package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

// A tool's two structs are its two schemas. The second call never reaches the
// handler.
func ExampleAddTool() {
	type input struct {
		Celsius float64 `json:"celsius" doc:"A temperature." min:"-273.15"`
	}
	type output struct {
		Fahrenheit float64 `json:"fahrenheit"`
	}
	server := &dispatch.Server{Name: "thermometer", Version: "1.0.0"}
	dispatch.AddTool(server, dispatch.Tool{Name: "convert"}, func(_ context.Context, in input) (dispatch.Structured[output], error) {
		f := in.Celsius*9/5 + 32
		return dispatch.Structured[output]{Value: output{f}, Text: fmt.Sprint(f, " °F")}, nil
	})

	for _, celsius := range []string{"100", "-300"} {
		line := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"convert","arguments":{"celsius":` + celsius + `}}}`
		err := server.Serve(context.Background(), struct {
			io.ReadCloser
			io.Writer
		}{io.NopCloser(strings.NewReader(line)), os.Stdout})
		if err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"212 °F"}],"structuredContent":{"fahrenheit":212}}}
	// {"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Invalid arguments for convert: celsius: must be >= -273.15 but found -300"}}
}

// Any io.ReadWriteCloser will do: a socket, a serial port, or as here a pipe to
// a client in the same process.
func ExampleServer_Serve() {
	ctx := context.Background()
	server := &dispatch.Server{Name: "clock", Version: "1.0.0"}
	server.AddResource(protocol.Resource{URI: "clock://noon", Name: "noon"}, func(context.Context) ([]protocol.ResourceContents, error) {
		return []protocol.ResourceContents{protocol.TextResource("clock://noon", "text/plain", "12:00")}, nil
	})
	near, far := net.Pipe()
	go func() { _ = server.Serve(ctx, far) }()

	client, err := protocol.Connect(ctx, near, protocol.ClientOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	var read protocol.ReadResourceResult
	if err := client.Call(ctx, protocol.MethodReadResource, protocol.Params{URI: "clock://noon"}, &read); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Server.ServerInfo.Name, client.Server.ProtocolVersion, *read.Contents[0].Text)
	// Output: clock 2026-07-28 12:00
}

// The handler runs twice: once to ask, and once with the answer.
func ExampleAsk() {
	ctx := context.Background()
	server := &dispatch.Server{Name: "oven", Version: "1.0.0"}
	dispatch.AddTool(server, dispatch.Tool{Name: "heat"}, func(ctx context.Context, _ struct{}) (string, error) {
		var sure protocol.ElicitResult
		if err := dispatch.Ask(ctx, dispatch.Elicit("sure", protocol.ElicitParams{Message: "Is the oven empty?"}, &sure)); err != nil {
			return "", err
		}
		if sure.Action != "accept" {
			return "Left off.", nil
		}
		return "Heating.", nil
	})
	near, far := net.Pipe()
	go func() { _ = server.Serve(ctx, far) }()

	client, err := protocol.Connect(ctx, near, protocol.ClientOptions{
		Capabilities: protocol.ClientCapabilities{Elicitation: &protocol.ElicitationModes{}},
		Answer: func(context.Context, string, json.RawMessage) (any, error) {
			return protocol.ElicitResult{Action: "accept"}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	var result protocol.CallToolResult
	if err := client.Call(ctx, protocol.MethodCallTool, protocol.Params{Name: "heat"}, &result); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text())
	// Output: Heating.
}
