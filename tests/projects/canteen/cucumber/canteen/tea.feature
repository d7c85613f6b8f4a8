Feature: Hot drinks
  Scenario: one cup
    When somebody orders tea

  Scenario Outline: a cup for <guest>
    When <guest> orders tea

    Examples:
      | guest     |
      | Ermintrud |
