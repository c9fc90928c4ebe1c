package protocol

import (
	"encoding/json"
	"slices"

	"github.com/sourcegraph/jsonrpc2"
)

// ProgressParams reports on a request that carried a progress token.
type ProgressParams struct {
	ProgressToken json.RawMessage `json:"progressToken"`
	Progress      float64         `json:"progress"`
	Total         float64         `json:"total,omitempty"`
	Message       string          `json:"message,omitempty"`
}

// For returns p as revision r has it.
func (p ProgressParams) For(r Revision) ProgressParams {
	p.Message = only(r, ProgressMessage, p.Message)
	return p
}

// LogParams is a log message for the client.
type LogParams struct {
	Level Level `json:"level"`
	Data  any   `json:"data"`
}

// A Level is the severity of a log message.
type Level string

// The levels, which are syslog's.
const (
	LevelDebug     Level = "debug"
	LevelInfo      Level = "info"
	LevelNotice    Level = "notice"
	LevelWarning   Level = "warning"
	LevelError     Level = "error"
	LevelCritical  Level = "critical"
	LevelAlert     Level = "alert"
	LevelEmergency Level = "emergency"
)

var levels = []Level{LevelDebug, LevelInfo, LevelNotice, LevelWarning, LevelError, LevelCritical, LevelAlert, LevelEmergency}

// Check returns the error for a level that does not exist, or nil.
func (l Level) Check() *jsonrpc2.Error {
	if slices.Contains(levels, l) {
		return nil
	}
	return Errorf(CodeInvalidParams, "the log level must be one of %v", levels)
}

// Admits reports whether a client that asked for l wants a message of the
// given level. The empty level admits none.
func (l Level) Admits(level Level) bool {
	return l != "" && slices.Index(levels, level) >= slices.Index(levels, l)
}

// A Filter says which changes a subscriptions/listen request wants to hear of.
type Filter struct {
	Tools     bool     `json:"toolsListChanged,omitempty"`
	Prompts   bool     `json:"promptsListChanged,omitempty"`
	Resources bool     `json:"resourcesListChanged,omitempty"`
	URIs      []string `json:"resourceSubscriptions,omitempty"`
}

// ChangeParams is the params of the notifications about changes.
type ChangeParams struct {
	Meta   Meta    `json:"_meta,omitzero"`
	URI    string  `json:"uri,omitempty"`           // [MethodResourceUpdated]
	Filter *Filter `json:"notifications,omitempty"` // [MethodAcknowledged]: what the server agreed to
}
