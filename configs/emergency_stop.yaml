# A road car's emergency stop from 100 km/h.
# The car is invented. Add `brakes.anti_lock=null` to see the rear wheels lock.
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
brakes:                         # each for a whole axle, built up over 0.15 s
  front_torque: {time: [0, 0.15], value: [0, 4500], unit: Nm}
  rear_torque: {time: [0, 0.15], value: [0, 2000], unit: Nm}
  anti_lock: {slip: 10 %}    # the tread runs 10% slower than the car
initial: {speed: 100 km/h}
stop: {speed: 0, time: 10 s}    # a speed of 0 means coming to rest
