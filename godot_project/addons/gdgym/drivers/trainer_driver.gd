extends "driver.gd"
## Sends observations to the server, and holds the game still until the actions come back.

signal reset_requested(settings: Dictionary)
signal tally_requested
signal message_received(topic: String, content: PackedByteArray)

const Block := preload("frame_block.gd")
const GroupBlock := preload("group_block.gd")
const Link := preload("link.gd")
const Problem := preload("../agent/problem.gd")

var _link: Link
var _blocks: Dictionary[String, Block] = {}
# By actor id: the block that the actor's spec has been checked against.
var _block_of: Dictionary[int, Block] = {}


func _init(link: Link) -> void:
	_link = link
	trains = true


## Call for each new actor, since its id may have been another's.
func admit(actor: Actor) -> void:
	_block_of.erase(actor.id)


## Call when an actor goes over to another driver. Its trajectory is cut short.
func release(actor: Actor) -> void:
	if actor.running or actor.ended:
		actor.terminated = actor.terminated and actor.ended
		end(actor)
	admit(actor)


## Puts the actors in the next frame. Nothing is sent yet, in case this reveals an error.
func gather(actors: Array) -> void:
	for actor: Actor in actors:
		if actor.usable:
			var block: Block = _block_of.get(actor.id)
			if block == null:
				block = _find_block(actor)
			if block:
				block.add_decision(actor)


## Sends what was gathered, and has the actors act on the answer. Returns the steps taken.
func exchange() -> int:
	var frame := PackedByteArray()
	var steps := 0
	for block: Block in _blocks.values():
		if not block.is_empty():
			steps += block.move_into(frame)
	_link.send(Link.Kind.FRAME, frame)
	while _link.is_open:
		var message := _link.receive()
		match message.decode_u32(0) if message else 0:
			Link.Kind.ACTIONS:
				_act(message.slice(4).to_float32_array())
				return steps
			Link.Kind.MESSAGE:
				var split := 8 + message.decode_u32(4)
				message_received.emit(
					message.slice(8, split).get_string_from_utf8(), message.slice(split)
				)
			Link.Kind.GET_TALLY:
				tally_requested.emit()
			Link.Kind.RESET:
				_block_of.clear()
				for block: Block in _blocks.values():
					block.clear()
				reset_requested.emit(JSON.parse_string(message.slice(4).get_string_from_utf8()))
				break
			_:
				_link.is_open = false
	return 0


func end(actor: Actor) -> void:
	if _block_of.has(actor.id) and actor.usable:
		_block_of[actor.id].add_end(actor)


func _act(values: PackedFloat32Array) -> void:
	var at := 0
	for block: Block in _blocks.values():
		if block.deciding:
			at = block.act(values, at)
	if at != values.size():
		Problem.raise("The server sent %d action values for %d." % [values.size(), at])


func _find_block(actor: Actor) -> Block:
	var kind: GDScript = GroupBlock if actor is GroupBlock.GroupActor else Block
	if not _blocks.has(actor.behavior):
		_blocks[actor.behavior] = kind.new(_blocks.size(), actor, Problem.name_of(actor.agent))
		_link.send_json(Link.Kind.BEHAVIOR, actor.spec())
	var block := _blocks[actor.behavior]
	var spec := actor.spec()
	if kind != block.get_script() or spec.get("labels") != block.spec.get("labels"):
		var text := "and %s must have the same labels, and both or neither be a group. Make them"
		Problem.report(actor.agent, text % block.example + " alike, or rename a behavior.")
		return null
	if spec != block.spec:
		Problem.report(
			actor.agent,
			(
				(
					"%s every %d ticks, but %s %s every %d. Make them alike, or give them different"
					% [
						Problem.describe(spec),
						spec.period,
						block.example,
						Problem.describe(block.spec),
						block.spec.period
					]
				)
				+ " behavior names."
			)
		)
		return null
	_block_of[actor.id] = block
	return block
