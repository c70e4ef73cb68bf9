package catalog_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// listed returns the first page of tools/list, which is all that some clients read.
func listed(t *testing.T, flags ...string) (tools map[string]*sdk.Tool, size int) {
	page, err := shell.Start(t).Agent(flags...).ListTools(t.Context(), nil)
	testkit.NoError(t, err)
	tools = map[string]*sdk.Tool{}
	for _, tool := range page.Tools {
		tools[tool.Name] = tool
	}
	data, _ := json.Marshal(page.Tools)
	return tools, len(data)
}

func schemaOf(t *testing.T, tool *sdk.Tool) (schema *jsonschema.Schema, text string) {
	data, _ := json.Marshal(tool.InputSchema)
	testkit.NoError(t, json.Unmarshal(data, &schema))
	return schema, string(data)
}

func TestToolsetsFitClients(t *testing.T) {
	t.Parallel()
	if core, size := listed(t, "--toolsets", "core", "--demo"); len(core) > 40 || size > 30_000 {
		t.Errorf("core has %d tools in %d bytes", len(core), size)
	}
	standard, _ := listed(t)
	if len(standard) >= 120 {
		t.Errorf("the default has %d tools", len(standard))
	}
	for _, name := range []string{"fluig_request_why", "fluig_code_search", "fluig_project_diff", "fluig_project_deploy", "fluig_undo"} {
		if standard[name] == nil {
			t.Errorf("the default lacks %s", name)
		}
	}
	guarded, _ := listed(t, "--toolsets=-rest,-sql")
	for _, name := range []string{"fluig_rest_get", "fluig_rest_post", "fluig_db_query", "fluig_rm_db_query", "fluig_rm_db_exec"} {
		if standard[name] == nil || guarded[name] != nil {
			t.Errorf("%s is not in a group of its own", name)
		}
	}
}

func TestSchemasFitClients(t *testing.T) {
	t.Parallel()
	tools, _ := listed(t, "--toolsets", "all")
	refused := regexp.MustCompile(`"(\$ref|anyOf|oneOf|allOf)"|"type":\[`)
	for name, tool := range tools {
		schema, text := schemaOf(t, tool)
		if !regexp.MustCompile(`^fluig_[a-z0-9_]{1,40}$`).MatchString(name) || len(tool.Description) >= 1000 || len(text) >= 4000 || refused.MatchString(text) {
			t.Errorf("%s: a description of %d bytes, and the schema %s", name, len(tool.Description), text)
		}
		for argument, property := range schema.Properties {
			if property.Description == "" || property.Type == "" || (property.Type == "array" && property.Items == nil) {
				t.Errorf("%s: %s lacks a description, a type or items", name, argument)
			}
		}
		if writes := catalog.Tool(name).Writes != "" || catalog.Tool(name).WritesFiles; tool.Annotations.ReadOnlyHint == writes || (tool.Annotations.DestructiveHint != nil) != writes {
			t.Errorf("%s has the annotations %+v", name, tool.Annotations)
		}
	}
}

func TestDeclarations(t *testing.T) {
	taken := map[string]bool{}
	for _, o := range catalog.All() {
		names := []string{o.Tool, o.Command}
		for _, f := range o.Fields() {
			names = append(names, o.Tool+"."+f.Name, o.Command+" --"+f.Flag, o.Command+" --"+f.File)
		}
		for _, name := range names {
			if taken[name] && !strings.HasSuffix(name, "--") {
				t.Errorf("%s is declared twice", name)
			}
			taken[name] = true
		}
		if noun, _, grouped := strings.Cut(o.Command, " "); grouped && catalog.Nouns[noun] == "" {
			t.Errorf("%s: the noun has no description", o.Command)
		}
		if !strings.Contains(o.Example, "fluig "+o.Command) || len(o.Summary) > 70 || strings.HasSuffix(o.Summary, ".") {
			t.Errorf("%s needs an example, and a summary of one short line", o.Command)
		}
	}
}

type peerTool struct {
	Name    string
	Write   bool
	Confirm string
	Args    map[string]struct {
		Type     string
		Required bool
		Enum     []any
	}
}

// TestPeerContract compares tools/list with a description of fluig-mcp's tools, which `make wire` names.
func TestPeerContract(t *testing.T) {
	t.Parallel()
	path := os.Getenv("FLUIG_PEER_TOOLS")
	if path == "" {
		t.Skip("FLUIG_PEER_TOOLS is not set")
	}
	data, err := os.ReadFile(path)
	testkit.NoError(t, err)
	var peers []peerTool
	testkit.NoError(t, json.Unmarshal(data, &peers))
	if len(peers) != 98 {
		t.Fatalf("the description has %d tools", len(peers))
	}
	tools, _ := listed(t)
	reads, _ := listed(t, "--read-only")
	for _, peer := range peers {
		if tools[peer.Name] == nil {
			t.Errorf("%s is missing", peer.Name)
			continue
		}
		// One that rarely writes is still offered in read-only mode, where it only reads.
		hidden := peer.Write && !catalog.Tool(peer.Name).RarelyWrites
		if confirm := catalog.Tool(peer.Name).Writes; (reads[peer.Name] == nil) != hidden || confirm != op.Confirm(strings.TrimPrefix(peer.Confirm, "none")) {
			t.Errorf("%s: the confirm class is %q, want %s", peer.Name, confirm, peer.Confirm)
		}
		schema, _ := schemaOf(t, tools[peer.Name])
		for _, name := range schema.Required {
			if name != "env" && !peer.Args[name].Required {
				t.Errorf("%s: %s must stay optional", peer.Name, name)
			}
		}
		for name, want := range peer.Args {
			got := schema.Properties[name]
			if got == nil || strings.Replace(got.Type, "integer", "number", 1) != want.Type {
				t.Errorf("%s: %s is %v, want %s", peer.Name, name, got, want.Type)
				continue
			}
			for _, value := range want.Enum {
				if !slices.ContainsFunc(got.Enum, func(own any) bool { return fmt.Sprint(own) == fmt.Sprint(value) }) {
					t.Errorf("%s: %s lacks the value %v", peer.Name, name, value)
				}
			}
		}
	}
}
