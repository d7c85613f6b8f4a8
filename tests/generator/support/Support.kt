// The types that generated Kotlin matches on, and coroutines without a library.
package support

import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine
import runtime.Input

sealed interface Item
class Letter : Item
class Tube : Item
class Box : Item

fun item(): Item = listOf(Letter(), Tube(), Box())[Input.roll() % 3]

class Link(val next: Link?, val name: String)

fun link(): Link? = if (Input.roll() < 3) null else Link(link(), Input.word())

private val waiting = ArrayDeque<Continuation<Int>>()

/** Suspends half of the time. */
suspend fun pause(value: Int): Int = if (Input.flip(value)) Input.roll() else suspendCoroutine { waiting.addLast(it) }

fun complete(block: suspend () -> Int) {
    var outcome: Result<Int>? = null
    block.startCoroutine(Continuation(EmptyCoroutineContext) { outcome = it })
    while (outcome == null) {
        waiting.removeLast().resume(Input.roll())
    }
    Input.note(outcome!!.getOrThrow())
}
