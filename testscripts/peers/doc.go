// Package peers compares this project with other MCP libraries, and tests it
// with their clients. It is a module of its own, so that the main module
// requires none of them.
package peers
