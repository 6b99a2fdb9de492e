"""Real simulators with no short law. Every second one is held out from all tuning."""

import functools
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cantera
import fluids
import ht
import numpy as np
import pvlib
from CoolProp.CoolProp import PropsSI
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from benchmarks.discover import RESULTS
from benchmarks.laws import Law
from benchmarks.suites import read_toml
from lawseeker.formula.arrays import Floats

FRESH_POINTS = 400
LOG = "log"
_PRECISE = {"method": "DOP853", "rtol": 1e-10, "atol": 1e-12}


@dataclass(frozen=True)
class Simulator:
    name: str
    run: Callable[..., float]
    ranges: tuple[tuple, ...]  # (low, high) or (low, high, "log")
    is_held_out: bool

    @property
    def variables(self) -> dict[str, tuple]:
        return {f"v{column}": bounds for column, bounds in enumerate(self.ranges)}

    def measure(self, inputs: Floats) -> Floats:
        return np.array([float(self.run(*row)) for row in inputs.tolist()])

    @functools.cached_property
    def fresh(self) -> tuple[Floats, Floats]:
        """Uniform points and their values, which are kept on disk because some take a while."""
        inputs = Law("", "", self.variables).sample(FRESH_POINTS, np.random.default_rng(zlib.crc32(self.name.encode())))
        path = RESULTS / "simulators" / f"{self.name}-{zlib.crc32(self.measure(inputs[:2]).tobytes())}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, self.measure(inputs))
        return inputs, np.load(path)

    def errors(self, predictions: Floats) -> Floats:
        """Relative, at the fresh points."""
        return np.nan_to_num(np.abs(predictions / self.fresh[1] - 1), nan=1e6, posinf=1e6)

    def error(self, predictions: Floats) -> float:
        return float(np.quantile(self.errors(predictions), 0.95))


SIMULATORS: list[Simulator] = []


def simulator(*ranges: tuple) -> Callable[[Callable[..., float]], Callable[..., float]]:
    def enter(run: Callable[..., float]) -> Callable[..., float]:
        SIMULATORS.append(Simulator(run.__name__, run, ranges, is_held_out=len(SIMULATORS) % 2 == 1))
        return run

    return enter


def read_simulators(path: Path) -> list[Simulator]:
    """The laws of a TOML file that keep one sign, without which a relative error means nothing."""

    def of(law: Law) -> Simulator:
        def run(*point: float) -> float:
            return float(law.formula.evaluate(np.array([point]))[0])

        return Simulator(law.name, run, tuple(law.variables.values()), law.is_held_out)

    return [of(law) for law in read_toml(path) if not np.ptp(np.sign(law.fresh[1]))]


@simulator((278, 370))
def water_viscosity(temperature):
    return PropsSI("V", "T", temperature, "P", 101325, "Water")


@simulator((275, 640))
def water_vapour_pressure(temperature):
    return PropsSI("P", "T", temperature, "Q", 0, "Water")


@simulator((320, 600), (1e5, 8e6, LOG))
def carbon_dioxide_density(temperature, pressure):
    return PropsSI("D", "T", temperature, "P", pressure, "CO2")


@simulator((200, 1500), (1e5, 1e7, LOG))
def air_conductivity(temperature, pressure):
    return PropsSI("L", "T", temperature, "P", pressure, "Air")


@simulator((550, 900), (1e5, 5e6))
def steam_heat_capacity(temperature, pressure):
    return PropsSI("C", "T", temperature, "P", pressure, "Water")


@simulator((245, 280), (300, 335), (1, 15), (0.6, 0.9))
def refrigerator_performance(evaporating, condensing, superheat, efficiency):
    low, high = (PropsSI("P", "T", temperature, "Q", 1, "R134a") for temperature in (evaporating, condensing))
    suction, entropy = (PropsSI(what, "T", evaporating + superheat, "P", low, "R134a") for what in "HS")
    work = (PropsSI("H", "P", high, "S", entropy, "R134a") - suction) / efficiency
    return (suction - PropsSI("H", "T", condensing, "Q", 0, "R134a")) / work


@simulator((2e6, 1.6e7), (680, 870), (4e3, 1e5, LOG), (0.7, 0.95))
def rankine_efficiency(boiler, temperature, condenser, turbine):
    steam, entropy = (PropsSI(what, "T", temperature, "P", boiler, "Water") for what in "HS")
    water, density = (PropsSI(what, "P", condenser, "Q", 0, "Water") for what in "HD")
    pump = (boiler - condenser) / density
    return (turbine * (steam - PropsSI("H", "P", condenser, "S", entropy, "Water")) - pump) / (steam - water - pump)


@simulator((0.1, 1e5, LOG))
def sphere_drag(reynolds):
    return fluids.drag.Barati(reynolds)


@simulator((4e3, 1e8, LOG), (1e-6, 0.05, LOG))
def colebrook(reynolds, roughness):
    return fluids.friction.Colebrook(reynolds, roughness)


@simulator((2, 20), (700, 1200), (3e-4, 3e-3, LOG), (0.03, 0.15), (1e-6, 3e-4, LOG), (5, 200))
def pipe_pressure_drop(flow, density, viscosity, diameter, roughness, length):
    return fluids.friction.one_phase_dP(flow, density, viscosity, diameter, roughness, length)


@simulator((5e-5, 5e-3, LOG), (1500, 8000), (700, 1200), (5e-4, 2e-2, LOG))
def settling_velocity(diameter, solid, liquid, viscosity):
    return fluids.drag.v_terminal(diameter, solid, liquid, viscosity, Method="Clift_Gauvin")


@simulator((4e3, 1e6, LOG), (0.7, 200, LOG))
def pipe_nusselt(reynolds, prandtl):
    return ht.conv_internal.turbulent_Gnielinski(reynolds, prandtl, fluids.friction.Colebrook(reynolds, 0))


@simulator((0.3, 1.5), (0.1, 0.8), (700, 1100), (2, 30), (1.5e-4, 1e-3), (1e-5, 2e-5), (0.01, 0.07), (0.02, 0.06))
def two_phase_pressure_drop(*conditions):
    return fluids.two_phase.Friedel(*conditions)


@simulator((0.015, 0.03), (0.04, 0.08), (2e-4, 1e-3), (40, 400, LOG), (10, 150, LOG))
def fin_efficiency(*design):
    return ht.fin_efficiency_Kern_Kraus(*design)


@simulator((0.1, 6), (0.05, 1))
def crossflow_effectiveness(units, capacity_ratio):
    return ht.effectiveness_from_NTU(units, capacity_ratio, "crossflow")


@simulator((0, 75), (2, 6), (0, 3000))
def clear_sky_irradiance(zenith, turbidity, altitude):
    pressure = pvlib.atmosphere.alt2pres(altitude)
    airmass = pvlib.atmosphere.get_absolute_airmass(pvlib.atmosphere.get_relative_airmass(zenith), pressure)
    return pvlib.clearsky.ineichen(zenith, airmass, turbidity, altitude)["ghi"]


@simulator((50, 1100), (-10, 70))
def solar_module_power(irradiance, temperature):
    cell = pvlib.pvsystem.calcparams_desoto(irradiance, temperature, 0.0045, 2.64, 5.11, 8.2e-10, 381, 1.06)
    return pvlib.pvsystem.singlediode(*cell, method="newton")["p_mp"]


@simulator((1, 9), (1e-11, 1e-8, LOG), (0.1, 1), (100, 2000, LOG), (1.2, 2.6))
def solar_cell_power(*cell):
    return pvlib.pvsystem.singlediode(*cell, method="newton")["p_mp"]


def _methane_in_air(temperature: float, atmospheres: float, equivalence: float) -> cantera.Solution:
    gas = cantera.Solution("gri30.yaml", transport_model=None)
    gas.TP = temperature, atmospheres * cantera.one_atm
    gas.set_equivalence_ratio(equivalence, "CH4", "O2:1, N2:3.76")
    return gas


@simulator((1100, 1800), (1, 40, LOG), (0.5, 2))
def ignition_delay(temperature, atmospheres, equivalence):
    reactor = cantera.IdealGasReactor(_methane_in_air(temperature, atmospheres, equivalence), clone=False)
    network, history = cantera.ReactorNet([reactor]), [(temperature, 0.0)]
    while temperature + 400 > reactor.T:
        time = network.step()
        history.append((reactor.T, time))
    return np.interp(temperature + 400, *np.transpose(history[-2:]))


@simulator((300, 800), (1, 40, LOG), (0.4, 0.95))
def flame_temperature(temperature, atmospheres, equivalence):
    gas = _methane_in_air(temperature, atmospheres, equivalence)
    gas.equilibrate("HP")
    return gas.T


@simulator((0.1, 2.9), (0.2, 2))
def pendulum_period(amplitude, length):
    def slopes(_, state):
        return state[1], -9.81 / length * math.sin(state[0])

    return 4 * solve_ivp(slopes, (0, 4), (amplitude, 0), events=lambda _, state: state[0], **_PRECISE).t_events[0][0]


@simulator((10, 80), (0.2, 1.3), (1e-3, 0.05, LOG))
def projectile_range(speed, angle, drag):
    def slopes(_, state):
        loss = drag * math.hypot(*state[2:])
        return state[2], state[3], -loss * state[2], -9.81 - loss * state[3]

    start = (0, 1e-12, speed * math.cos(angle), speed * math.sin(angle))
    return solve_ivp(slopes, (0, 20), start, events=lambda _, state: state[1], **_PRECISE).y_events[0][0, 0]


@simulator((0.3, 1.5), (10, 1000, LOG), (270, 370))
def diode_current(voltage, resistance, temperature):
    thermal = 1.7 * 8.617e-5 * temperature
    saturation = 2e-9 * (temperature / 300) ** 3 * math.exp(1.11 / thermal * (temperature / 300 - 1))
    junction = brentq(lambda v: v + resistance * saturation * math.expm1(v / thermal) - voltage, 0, voltage, xtol=1e-15)
    return saturation * math.expm1(junction / thermal)


@simulator((1e-4, 1e-3), (1e3, 1e4), (1e-10, 1e-9, LOG))
def diffusion_profile(depth, time, diffusivity):
    return math.erfc(depth / (2 * math.sqrt(diffusivity * time)))


@simulator((0.2, 2), (0.05, 1), (0.5, 8))
def intermediate_yield(first, second, time):
    def slopes(_, state):
        return -first * state[0] ** 2, first * state[0] ** 2 - second * state[1]

    return solve_ivp(slopes, (0, time), (1, 0), **_PRECISE).y[1, -1]


@simulator((0.1, 3), (0, 0.8))
def eccentric_anomaly(mean_anomaly, eccentricity):
    return brentq(lambda angle: angle - eccentricity * math.sin(angle) - mean_anomaly, 0, math.pi, xtol=1e-15)
