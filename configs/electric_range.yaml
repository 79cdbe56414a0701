# An electric car's consumption and range on the WLTC drive cycle.
# The car is invented.
vehicle:
  mass: 1800 kg
  wheelbase: 2.8 m
  com_height: 0.5 m             # above the road
  rear_weight_fraction: 52 %
  wheel_radius: 0.33 m
  wheel_inertia: 2.4 kg m^2     # the whole rear axle
  front_inertia: 2.2 kg m^2
  drag_area: 0.6 m^2            # coefficient times area
  rolling_resistance: 0.009
tire: {model: peak, rated_load: 4.5 kN, peak_force: 5 kN, peak_slip: 12 %}
drive:
  torque_curve: {speed: [0 rpm, 16000 rpm], value: [330 Nm, 330 Nm]}
  power_limit: 170 kW           # at the motor's shaft
  gear_ratio: 9
  efficiency: 97 %
  motor_inertia: 0.05 kg m^2
driver:
  cycle: wltc                   # or udds, hwfet or us06
  regen: 80 %                   # the motor's share of the braking
battery:
  capacity: 60 kWh              # usable
  auxiliary_power: 300 W
  motor_efficiency:             # motor and inverter; or one number, or `file: your_map.csv`
    speed: [0 rpm, 1500 rpm, 4000 rpm, 8000 rpm, 12000 rpm, 16000 rpm]
    torque: [0 Nm, 20 Nm, 60 Nm, 150 Nm, 330 Nm]
    value:                      # a row for each torque
      - [0.50, 0.70, 0.72, 0.68, 0.62, 0.55]
      - [0.55, 0.88, 0.92, 0.91, 0.88, 0.84]
      - [0.55, 0.90, 0.95, 0.96, 0.94, 0.92]
      - [0.50, 0.86, 0.94, 0.95, 0.93, 0.91]
      - [0.45, 0.78, 0.90, 0.92, 0.91, 0.90]
solver: {method: Rodas5P}       # SciPy's solvers restart slowly at each second of a cycle
output: {interval: 0.1 s}
