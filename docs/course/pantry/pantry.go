package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

type pantry struct {
	server *dispatch.Server
	mu     sync.Mutex // calls run side by side
	jars   map[string]int
}

func (p *pantry) count(food string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.jars[food]
}

func (p *pantry) foods() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.jars))
}

// add changes a count, and returns the new one.
func (p *pantry) add(food string, jars int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jars[food] += jars
	if p.jars[food] <= 0 {
		delete(p.jars, food)
	}
	p.server.Changed(dispatch.Change{Updated: []string{"pantry://shelf", "pantry://food/" + food}})
	return p.jars[food]
}

func (p *pantry) complete(_ context.Context, _, typed string) ([]string, int, error) {
	return slices.DeleteFunc(p.foods(), func(food string) bool { return !strings.HasPrefix(food, typed) }), 0, nil
}

func text(uri, content string) []protocol.ResourceContents {
	return []protocol.ResourceContents{protocol.TextResource(uri, "text/plain", content)}
}

func (p *pantry) addResources() {
	p.server.AddResource(protocol.Resource{URI: "pantry://shelf", Name: "shelf"},
		func(context.Context) ([]protocol.ResourceContents, error) {
			return text("pantry://shelf", strings.Join(p.foods(), ", ")), nil
		})

	template := protocol.ResourceTemplate{URITemplate: "pantry://food/{food}", Name: "food"}
	p.server.AddTemplate(dispatch.Template{ResourceTemplate: template, Complete: p.complete},
		func(_ context.Context, uri string, vars map[string]string) ([]protocol.ResourceContents, error) {
			jars := p.count(vars["food"])
			if jars == 0 {
				return nil, dispatch.ErrNotFound
			}
			return text(uri, fmt.Sprint(jars, " jars")), nil
		})
}

type item struct {
	Food string `json:"food" doc:"Such as rice."`
}

func (p *pantry) addPrompts() {
	dispatch.AddPrompt(p.server, dispatch.Prompt{Name: "recipe", Complete: p.complete},
		func(_ context.Context, in item) (protocol.GetPromptResult, error) {
			request := fmt.Sprintf("Suggest a dinner that uses up %d jars of %s.", p.count(in.Food), in.Food)
			return protocol.GetPromptResult{Messages: []protocol.PromptMessage{{Role: "user", Content: protocol.Text(request)}}}, nil
		})
}
