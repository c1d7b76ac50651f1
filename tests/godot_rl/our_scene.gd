extends Node2D
## Agents that show what reaches them. The parameter "case" picks the scene.

var _case := RLParams.get_string("case", "plain")


## Observes [its number, episode, decisions in the episode, last push], and earns its push.
class Hero:
	extends RLAgent

	var number := 0
	var episode := 0
	var decisions := 0
	var push := 0.0
	var gear := 0
	## The tick of each episode on which it ends. 0 means never.
	var lifetime := 0
	var top_gear := true
	var more := []
	var ticks := 0
	var deltas := {}
	var luck := randi()

	func _declare_actions(actions: RLActionSpec) -> void:
		actions.continuous(&"poussée")
		actions.discrete(&"gear", 2, 0)

	func _begin_episode() -> void:
		episode += 1
		decisions = 0
		ticks = 0

	func _observe() -> Variant:
		return [number, episode, decisions, push] + more

	func _mask_actions(mask: RLActionMask) -> void:
		if not top_gear:
			mask.forbid(&"gear", 1)

	func _act(action: RLAction) -> void:
		push = action.value(&"poussée")
		gear = action.choice(&"gear")
		decisions += int(is_running())

	func _step_reward() -> float:
		return push

	func _physics_process(delta: float) -> void:
		deltas[delta] = true
		ticks += int(is_running())
		if ticks == lifetime and is_running():
			add_reward(100.0)
			end_episode()

	func state() -> Dictionary:
		return {"ticks": ticks, "push": push, "gear": gear, "deltas": deltas.keys(), "luck": luck}

	func needs(_argument: int) -> void:
		pass


class Picture:
	extends RLSensor

	func read() -> Variant:
		return PackedByteArray(range(24))

	func get_shape() -> PackedInt32Array:
		return [2, 3, 4]


class Bytes:
	extends RLSensor

	func read() -> Variant:
		return PackedByteArray([7, 255])


class Flock:
	extends RLGroup

	var pushes := PackedFloat32Array([0, 0, 0])
	var chosen := PackedInt32Array()

	func _declare_actions(actions: RLActionSpec) -> void:
		actions.continuous(&"push")

	func _begin_episode() -> void:
		size = 3

	func _choose_members() -> PackedInt32Array:
		return chosen

	func _observe_group(members: PackedInt32Array, observations: RLColumns) -> void:
		observations.add(&"number", PackedFloat32Array(Array(members)))
		observations.add(&"push", pushes.slice(0, members.size()))

	func _act_group(members: PackedInt32Array, values: PackedFloat32Array) -> void:
		pushes = values
		add_rewards(members, values)


func _ready() -> void:
	if _case.begins_with("flock"):
		var flock := Flock.new()
		flock.max_episode_ticks = 16
		flock.settle_ticks = 0
		flock.chosen = [1] if _case == "flock_part" else []
		add_child(flock)
		return
	var first := _add_hero(0)
	var second := _add_hero(1)
	var changes: Dictionary = {
		"late_end": {"lifetime": 15},
		"early_end": {"lifetime": 10},
		"time_out": {"max_episode_ticks": 16},
		"quick": {"settle_ticks": 0},
		"two_policies": {"behavior_name": "villain", "more": [9]},
		"bystander": {"trainable": false, "decision_period": 3},
		"turns": {"decision_period": 0},
		"periods": {"decision_period": 4},
		"staggered": {"stagger": RLAgent.Stagger.ALWAYS},
		"masked": {"top_gear": false},
		"disabled": {"process_mode": PROCESS_MODE_DISABLED},
		"unlike": {"more": [9]},
	}
	var change: Dictionary = changes.get(_case, {})
	for property: String in change:
		second.set(property, change[property])
	if _case == "staggered":
		first.stagger = second.stagger
	if _case == "one_picture":
		second.behavior_name = "villain"
		second.add_child(Picture.new(), true)
	if _case == "pictures":
		for hero: Hero in [first, second]:
			for sensor: RLSensor in [Picture.new(), Bytes.new()]:
				sensor.name = "Eye" if sensor is Picture else "Bytes"
				hero.add_child(sensor)


func _physics_process(_delta: float) -> void:
	var hero := get_child(0) as Hero
	if hero == null or hero.ticks != 20:
		return
	match _case:
		"spawns":
			_add_hero(2)
		"frees":
			get_child(1).queue_free()
		"retires":
			hero.trainable = false
		"requests":
			hero.request_decision()
		"nan":
			hero.push = NAN
		"quits":
			get_tree().quit(1)


func _add_hero(number: int) -> Hero:
	var hero := Hero.new()
	hero.name = "Hero%d" % number
	hero.number = number
	hero.behavior_name = "hero"
	add_child(hero)
	return hero
