package main

import (
	"context"
	"fmt"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

func (p *pantry) addTools() {
	reads := &protocol.ToolAnnotations{ReadOnlyHint: true}
	adds := &protocol.ToolAnnotations{}
	destroys := &protocol.ToolAnnotations{DestructiveHint: true}
	dispatch.AddTool(p.server, dispatch.Tool{Name: "stock", Description: "Add jars of a food.", Annotations: adds}, p.stock)
	dispatch.AddTool(p.server, dispatch.Tool{Name: "share", Description: "Divide a food among people.", Annotations: reads}, p.share)
	dispatch.AddTool(p.server, dispatch.Tool{Name: "audit", Description: "Count every jar.", Annotations: reads}, p.audit)
	dispatch.AddTool(p.server, dispatch.Tool{Name: "discard", Description: "Throw a food away.", Annotations: destroys}, p.discard)
}

type delivery struct {
	Food string `json:"food" doc:"Such as rice."`
	Jars int    `json:"jars" min:"1" max:"99"`
}

type amount struct {
	Jars int `json:"jars"`
}

func (p *pantry) stock(_ context.Context, in delivery) (amount, error) {
	return amount{Jars: p.add(in.Food, in.Jars)}, nil
}

type portion struct {
	Food   string `json:"food"`
	People int    `json:"people"` // lacks min:"1" on purpose: the lesson on errors needs a bug
}

func (p *pantry) share(_ context.Context, in portion) (amount, error) {
	jars := p.count(in.Food)
	if jars == 0 {
		return amount{}, dispatch.Failf("There is no %s. Call stock first.", in.Food)
	}
	return amount{Jars: jars / in.People}, nil
}

func (p *pantry) audit(ctx context.Context, _ struct{}) (total amount, _ error) {
	foods := p.foods()
	for i, food := range foods {
		total.Jars += p.count(food)
		dispatch.Progress(ctx, float64(i+1), float64(len(foods)), food)
	}
	dispatch.Log(ctx, protocol.LevelInfo, "audit done")
	return total, nil
}

func (p *pantry) discard(ctx context.Context, in item) (string, error) {
	jars := p.count(in.Food)
	question := protocol.ElicitParams{
		Message:         fmt.Sprintf("Throw away %d jars of %s?", jars, in.Food),
		RequestedSchema: []byte(`{"type":"object","properties":{}}`),
	}
	var answer protocol.ElicitResult
	if err := dispatch.Ask(ctx, dispatch.Elicit("sure", question, &answer).About(question.Message)); err != nil {
		return "", err
	}
	if answer.Action != "accept" {
		return "Kept.", nil
	}
	p.add(in.Food, -jars)
	return "Thrown away.", nil
}
