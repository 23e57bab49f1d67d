// Small files in the shapes that other tools write.

export const SPEC_KIT = `# Feature Specification: Gift cards

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Pay with a card (Priority: P1)

**Acceptance Scenarios**:

1. **Given** a card of 50, **When** I pay 20, **Then** 30 is left.

### User Story 2 - See the balance (Priority: P2)

**Acceptance Scenarios**:

1. **Given** a card, **When** I look it up, **Then** I see what is left.

## Requirements *(mandatory)*

- **FR-001**: System MUST refuse an empty card.
- **FR-002**: A card MUST expire after [NEEDS CLARIFICATION: how long?]

## Success Criteria *(mandatory)*

- **SC-001**: Nine in ten buyers manage alone.

## Deferred Requirements

- **FR-003**: A card MAY be topped up.

## Review & Acceptance Checklist

- [x] No [NEEDS CLARIFICATION] markers remain
`;

export const SPEC_KIT_TASKS = `# Tasks: Gift cards

## Format: \`[ID] [P?] Description\`

## Phase 1: Setup

- [x] T001 Make the folder

## Phase 2: User Story 1 - Pay with a card

### Tests

- [ ] T002 [P] [US1] Test a payment

## Release checklist

- [ ] Tell the shops
`;

export const KIRO = `# Requirements Document

## Requirements

### Requirement 1: Paying

#### Acceptance Criteria

1. WHEN a card pays THE shop SHALL lower its balance
3. WHEN a card is empty THE shop SHALL refuse it

### Requirement 2

#### Acceptance Criteria

1. WHEN a card is looked up THE shop SHALL show its balance
`;

export const KIRO_TASKS = `# Implementation Plan

- [ ] 1. Add op1
  - _Requirements: 1.1, 1.3_
- [ ]* 1.1 Write a property test
- [ ] 2. Checkpoint - Ensure all tests pass
- [-] 3. Add op3
  - [ ] 3.1 Show it
  - _Requirements: 2.1_
`;

export const OPEN_SPEC = {
  "openspec/changes/add-cards/proposal.md": "## Why\n\nPeople ask.\n\n## What Changes\n\n- Gift cards.\n",
  "openspec/changes/add-cards/specs/pay/spec.md": `## ADDED Requirements

### Requirement: Cards
The shop SHALL take gift cards.

#### Scenario: Enough
- **WHEN** a card of 50 pays 20
- **THEN** 30 is left

## REMOVED Requirements

### Requirement: Vouchers

#### Scenario: Paper
- **WHEN** a voucher is shown
- **THEN** it is stamped
`,
};

export const BACKLOG = `---
id: TASK-4
title: Gift cards
---

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #2 A card pays
- [x] #5 An empty card is refused
<!-- AC:END -->

## Definition of Done
<!-- DOD:BEGIN -->
- [ ] #1 The linter passes
<!-- DOD:END -->
`;
