package support

import _root_.runtime.Input

/** The types that generated Scala matches on. */
object Support {
  sealed trait Item
  case class Letter(weight: Int) extends Item
  case class Box(inside: Item) extends Item
  case object Tube extends Item

  def item(): Item = Input.roll() match {
    case 0 | 1 => Letter(Input.roll())
    case 2 | 3 => Tube
    case _ => Box(item())
  }

  def pairs(value: Int): List[(Int, Int)] = Input.numbers(value).toList.map(number => (number, Input.roll()))
}
