package check

import (
	"encoding/json"
	"fmt"
	"net/url"
)

// The part of SARIF 2.1.0 that code scanners read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		Level        Severity          `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF writes findings in the format of code scanners, such as GitHub's.
func SARIF(findings []Finding) string {
	run := sarifRun{Results: make([]sarifResult, len(findings))}
	run.Tool.Driver.Name = "fluig"
	for _, r := range rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{r.Name, sarifText{r.Finds}, sarifText{r.Why}, sarifText{r.Fix}})
	}
	seen := map[known]int{}
	for i, f := range findings {
		k := f.identity()
		seen[k]++
		result := sarifResult{RuleID: f.Rule, Level: f.Severity, Message: sarifText{f.Message}, Fingerprints: map[string]string{"lineHash/v1": fmt.Sprint(k.Hash, ":", seen[k])}}
		at := &result.Locations[0].Physical
		at.Artifact.URI, at.Region.StartLine = (&url.URL{Path: f.File}).String(), max(1, f.Line)
		run.Results[i] = result
	}
	data, _ := json.MarshalIndent(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}, "", "  ") // these types always encode
	return string(data) + "\n"
}
