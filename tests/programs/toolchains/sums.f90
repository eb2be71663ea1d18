module sums
  implicit none
contains
  recursive function fib(n) result(f)
    integer, intent(in) :: n
    integer :: f
    if (n < 2) then
      f = n
    else
      f = fib(n - 1) + fib(n - 2)
    end if
  end function
end module

program main
  use sums
  implicit none
  interface
    subroutine in_c() bind(c)
    end subroutine
  end interface
  integer :: i
  do i = 1, 7
    call in_c()
  end do
  print '(I0)', fib(10)
end program
