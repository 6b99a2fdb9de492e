import random


def test_a_study_converges_despite_an_infeasible_region_and_an_input_that_hardly_varies(client, name):
    variables = {"x": (1, 5), "humidity": {"low": 0, "high": 100, "controlled": False}}
    study, rng = client.create_study(name, variables, round_steps=2), random.Random(0)
    for _ in range(30):
        trial = study.ask()
        if trial.point["x"] > 3.4:
            study.fail(trial, infeasible=True)
        else:
            study.tell(trial, 3 * trial.point["x"] ** 2, point={"humidity": rng.uniform(40, 50)})
        if study.status().converged:
            break
    assert study.status().converged
    assert study.best().formula == "3*x**2"
