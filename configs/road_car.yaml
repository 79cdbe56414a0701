# A road car from 0 to 100 km/h.
# The car is invented.
vehicle:
  mass: 1500 kg
  wheelbase: 2.8 m
  com_height: 0.55 m            # above the road
  rear_weight_fraction: 48 %
  wheel_radius: 0.32 m
  wheel_inertia: 2.4 kg m^2     # the whole rear axle
  front_inertia: 2.2 kg m^2
  drag_area: 0.65 m^2           # coefficient times area
  rolling_resistance: 0.012
tire: {model: peak, rated_load: 4 kN, peak_force: 4.4 kN, peak_slip: 12 %}
drive:
  throttle: {time: [0 s, 0.3 s], value: [0 %, 100 %]}
  torque_curve: {speed: [0 rpm, 16000 rpm], value: [330 Nm, 330 Nm]}
  power_limit: 180 kW
  gear_ratio: 9
  efficiency: 95 %
  motor_inertia: 0.05 kg m^2
  traction_control: {slip: 10 %}    # the tread runs 10% faster than the car
stop: {speed: 100 km/h, time: 20 s}
report: {speeds: [60 mph]}
