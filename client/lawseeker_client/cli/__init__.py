"""The commands that talk to a daemon. To add one, give it a line here."""

from lawseeker_client.cli.group import Commands, Sections

SECTIONS: Sections = {
    "Studies": {
        "create": "lawseeker_client.cli.studies:create",
        "list": "lawseeker_client.cli.studies:list_studies",
        "show": "lawseeker_client.cli.studies:show",
        "update": "lawseeker_client.cli.studies:update",
        "guess": "lawseeker_client.cli.studies:guess",
        "catalogue": "lawseeker_client.cli.formulas:catalogue",
        "pause": "lawseeker_client.cli.studies:pause",
        "resume": "lawseeker_client.cli.studies:resume",
        "archive": "lawseeker_client.cli.studies:archive",
    },
    "Measuring": {
        "label": "lawseeker_client.cli.label:label",
        "run": "lawseeker_client.cli.run:run",
        "ask": "lawseeker_client.cli.asking:ask",
        "offer": "lawseeker_client.cli.asking:offer",
        "tell": "lawseeker_client.cli.telling:tell",
        "observe": "lawseeker_client.cli.telling:observe",
        "import": "lawseeker_client.cli.transfer:import_table",
        "fail": "lawseeker_client.cli.telling:fail",
        "amend": "lawseeker_client.cli.telling:amend",
        "retract": "lawseeker_client.cli.telling:retract",
    },
    "Results": {
        "status": "lawseeker_client.cli.records:status",
        "best": "lawseeker_client.cli.formulas:best",
        "models": "lawseeker_client.cli.formulas:models",
        "formula": "lawseeker_client.cli.formulas:formula",
        "predict": "lawseeker_client.cli.formulas:predict",
        "optimum": "lawseeker_client.cli.formulas:optimum",
        "trials": "lawseeker_client.cli.records:trials",
        "history": "lawseeker_client.cli.records:history",
        "export": "lawseeker_client.cli.transfer:export",
    },
    "The daemon": {
        "health": "lawseeker_client.cli.records:health",
    },
}

NEED_THE_ENGINE = ("demo", "fit", "serve", "report", "dashboard", "keys", "backup")

main = Commands(SECTIONS, "lawseeker-client", lacking=NEED_THE_ENGINE)
